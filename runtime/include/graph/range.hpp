#pragma once

#include <cstdint>

#include "graph/detail/index_iterator.hpp"
#include "graph/tensor.hpp"

namespace graph {

/// The integers from `start` up to, or with a negative step down to, `stop`, which is left out.
class Range {
 public:
  using Iterator = detail::IndexIterator<Range, Tensor>;

  /// Scalars of the dtype and weakness that the range yields. The step is not zero.
  const Tensor& start() const { return start_; }
  const Tensor& stop() const { return stop_; }
  const Tensor& step() const { return step_; }
  /// How many values it yields, as a `u64` scalar. Counting them cannot overflow, where stepping past `stop` can.
  Tensor count() const;

  Iterator begin() const;
  Iterator end() const;

 private:
  friend Range range(const Tensor& start, const Tensor& stop, const Tensor& step);
  friend Iterator;

  Range(Tensor start, Tensor stop, Tensor step);
  Tensor operator[](std::uint64_t steps) const;

  Tensor start_, stop_, step_;
};

/// Bounds are integers, or integer tensors of one element.
Range range(const Tensor& stop);
Range range(const Tensor& start, const Tensor& stop);
Range range(const Tensor& start, const Tensor& stop, const Tensor& step);

}  // namespace graph
