// A tensor whose dtype, weakness or shape depends on the path that a run took, as after
//
//   Tensor n = 7;
//   if (c) n = x;
//
// Only a trace has such tensors. It keeps one value for each type, and a tag that says which of them counts.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "graph/tensor.hpp"

namespace graph::detail {

struct Split {
  /// The case of the most axes and then the highest dtype, which the others would be promoted to.
  const Contents& widest() const { return cases.back(); }

  Contents tag;  ///< A 0-d `i32`: the position among the cases. Empty when there is one case.
  std::vector<Contents> cases;
  /// Whether on every path the widest case holds the tensor, cast and broadcast. Most uses then need no tag.
  bool is_widened = false;
};

/// The part of a recorder that keeps split tensors.
class SplitRecorder {
 public:
  virtual ~SplitRecorder() = default;

  /// It may be true of a conditional lvalue that proves to have one case.
  virtual bool may_be_split(const Tensor& x) = 0;
  /// Any other tensor that can be read has one case.
  virtual Split read(const Tensor& x) = 0;
  virtual Tensor make(Split split) = 0;
  /// Traces `visit` once for each combination of cases, under branches on the tags, and joins what it writes. An
  /// `Error` fails only the runs that have that combination, unless every combination throws.
  virtual void for_each_case(std::span<const Tensor* const> tensors,
                             const std::function<void(std::span<const Tensor>)>& visit) = 0;
  /// Whether a list's rows took their type from another path, and this one may have none yet.
  virtual bool may_be_blank(const Tensor& rows) = 0;
};

}  // namespace graph::detail
