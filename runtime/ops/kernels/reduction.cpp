// Primitives that reduce one axis.
#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "ops/kernels/primitive.h"
#include "ops/kernels/scalar.h"
#include "ops/kernels/strided.h"

namespace graph::kernels {
namespace {

template <Domain kDomain>
Type infer_reduction(const Use& use) {
  use.require_operands(1);
  return {use.require_dtype(kDomain), detail::without_axis(use.operands[0].shape, use.require_axis())};
}

/// The result for no elements, in the type that partial results have.
template <class T>
Accumulator<T> identity(Add) {
  return 0;
}

template <class T>
T identity(Multiply) {
  return 1;
}

template <class T>
T identity(Maximum) {
  if constexpr (std::is_floating_point_v<T>) return -std::numeric_limits<T>::infinity();
  return std::numeric_limits<T>::lowest();
}

template <class T>
T identity(Minimum) {
  if constexpr (std::is_floating_point_v<T>) return std::numeric_limits<T>::infinity();
  return std::numeric_limits<T>::max();
}

template <class Combine, class T>
using Partial = decltype(identity<T>(Combine{}));

/// Halving keeps a long sum's error small, and independent lanes let a short one vectorise.
template <class Combine, class T>
Partial<Combine, T> reduce_row(const T* x, std::int64_t size) {
  using Total = Partial<Combine, T>;
  constexpr std::int64_t kLanes = 8, kLongestBlock = 1024;
  if (size > kLongestBlock) {
    return Combine{}(reduce_row<Combine>(x, size / 2), reduce_row<Combine>(x + size / 2, size - size / 2));
  }
  Total total = identity<T>(Combine{});
  std::int64_t i = 0;
  if (size >= 2 * kLanes) {
    std::array<Total, kLanes> lanes;
    lanes.fill(total);
    for (; i + kLanes <= size; i += kLanes) {
      for (std::int64_t lane = 0; lane < kLanes; ++lane) lanes[lane] = Combine{}(lanes[lane], Total{x[i + lane]});
    }
    for (const Total lane : lanes) total = Combine{}(total, lane);
  }
  for (; i < size; ++i) total = Combine{}(total, Total{x[i]});
  return total;
}

template <class Combine, class T>
void reduce_columns(const T* x, std::int64_t rows, std::int64_t columns, T* out) {
  using Total = Partial<Combine, T>;
  constexpr std::int64_t kBlock = 512;
  std::array<Total, kBlock> totals;
  for (std::int64_t first = 0; first < columns; first += kBlock) {
    const std::int64_t width = std::min(kBlock, columns - first);
    std::fill_n(totals.begin(), width, identity<T>(Combine{}));
    for (std::int64_t row = 0; row < rows; ++row) {
      const T* line = x + row * columns + first;
      for (std::int64_t i = 0; i < width; ++i) totals[i] = Combine{}(totals[i], Total{line[i]});
    }
    for (std::int64_t i = 0; i < width; ++i) out[first + i] = static_cast<T>(totals[i]);
  }
}

template <Domain kDomain, class Combine>
Array reduce(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(result.dtype, result.shape);
  const AroundAxis around(operands[0].shape(), attributes.axis);
  with_dtype_in<kDomain>(result.dtype, [&]<class T>(T) {
    T* out = output.as_mutable<T>();
    for (std::int64_t outer = 0; outer < around.outer; ++outer) {
      const T* x = operands[0].as<T>() + outer * around.size * around.inner;
      if (around.inner == 1) {
        out[outer] = static_cast<T>(reduce_row<Combine>(x, around.size));
      } else {
        reduce_columns<Combine>(x, around.size, around.inner, out + outer * around.inner);
      }
    }
  });
  return output;
}

template <Op kOp, Domain kDomain, class Combine>
constexpr Primitive reduction(std::string_view name, Combine) {
  return primitive<kOp, infer_reduction<kDomain>>(name, reduce<kDomain, Combine>);
}

Type infer_best_position(const Use& use) {
  const Shape shape = infer_reduction<kAnyDType>(use).shape;
  use.require(use.operands[0].shape[use.require_axis()] != 0, "an axis that is not empty");
  return {i64, shape};
}

template <class Better, class T>
std::int64_t best_in_line(const T* x, std::int64_t size, std::int64_t stride) {
  std::int64_t position = 0;
  T best = *x;
  for (std::int64_t i = 1; i < size && !is_nan(best); ++i) {
    if (const T next = x[i * stride]; Better{}(next, best) || is_nan(next)) {
      best = next;
      position = i;
    }
  }
  return position;
}

template <class Better>
Array best_position(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(i64, result.shape);
  const AroundAxis around(operands[0].shape(), attributes.axis);
  detail::with_dtype(operands[0].dtype(), [&]<class T>(T) {
    auto* out = output.as_mutable<std::int64_t>();
    for (std::int64_t line = 0; line < around.lines(); ++line) {
      out[line] = best_in_line<Better>(operands[0].as<T>() + around.line_start(line), around.size, around.inner);
    }
  });
  return output;
}

constexpr std::array kPrimitives{
    reduction<Op::reduce_sum, kNumbers>("reduce_sum", Add{}),
    reduction<Op::reduce_prod, kNumbers>("reduce_prod", Multiply{}),
    reduction<Op::reduce_max, kAnyDType>("reduce_max", Maximum{}),
    reduction<Op::reduce_min, kAnyDType>("reduce_min", Minimum{}),
    primitive<Op::argmax, infer_best_position>("argmax", best_position<std::greater<>>),
    primitive<Op::argmin, infer_best_position>("argmin", best_position<std::less<>>),
};

}  // namespace

std::span<const Primitive> reduction_primitives() { return kPrimitives; }

}  // namespace graph::kernels
