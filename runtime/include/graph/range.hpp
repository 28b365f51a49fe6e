#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "graph/tensor.hpp"

namespace graph {

/// The integers from `start` up to, or with a negative step down to, `stop`, which is left out.
class Range {
 public:
  class Iterator;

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
  Range(Tensor start, Tensor stop, Tensor step);

  Tensor start_, stop_, step_;
};

class Range::Iterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = Tensor;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = Tensor;

  Iterator() = default;
  Iterator(const Range& range, std::uint64_t steps) : range_(&range), steps_(steps) {}

  Tensor operator*() const;
  Iterator& operator++() {
    ++steps_;
    return *this;
  }
  Iterator operator++(int) { return {*range_, steps_++}; }
  bool operator==(const Iterator& other) const { return steps_ == other.steps_; }

 private:
  const Range* range_ = nullptr;
  std::uint64_t steps_ = 0;
};

/// Bounds are integers, or integer tensors of one element.
Range range(const Tensor& stop);
Range range(const Tensor& start, const Tensor& stop);
Range range(const Tensor& start, const Tensor& stop, const Tensor& step);

}  // namespace graph
