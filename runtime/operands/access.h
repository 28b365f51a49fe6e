#pragma once

#include <utility>

#include "graph/tensor.hpp"

namespace graph::detail {

struct TensorAccess {
  static Tensor make(Contents&& contents) { return {Tensor::Adopt{}, std::move(contents)}; }
  static Contents& contents(Tensor& tensor) { return tensor.contents_; }
  static const Contents& contents(const Tensor& tensor) { return tensor.contents_; }
  /// Null for a number.
  static const Tensor* tensor(WindowBound bound) { return bound.tensor_; }
  static std::int64_t number(WindowBound bound) { return bound.number_; }
};

/// The tensor's value, from the recorder while tracing. Throws when it is empty, naming `op` if there is one.
Contents read(const Tensor& tensor, const char* op = nullptr);

inline Tensor make_tensor(Contents contents) { return TensorAccess::make(std::move(contents)); }

/// The object's own field, whether or not a recorder is set.
inline Contents& raw_contents(Tensor& tensor) { return TensorAccess::contents(tensor); }
inline const Contents& raw_contents(const Tensor& tensor) { return TensorAccess::contents(tensor); }

}  // namespace graph::detail
