// Primitives that reduce one axis.
#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "core/parallel_for.h"
#include "kernels/scalar.h"
#include "kernels/strided.h"
#include "kernels/vectors.h"
#include "primitives/primitive.h"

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
T identity(ReduceMax) {
  if constexpr (std::is_floating_point_v<T>) return -std::numeric_limits<T>::infinity();
  return std::numeric_limits<T>::lowest();
}

template <class T>
T identity(ReduceMin) {
  if constexpr (std::is_floating_point_v<T>) return std::numeric_limits<T>::infinity();
  return std::numeric_limits<T>::max();
}

template <class Combine, class T>
using Partial = decltype(identity<T>(Combine{}));

/// In elements.
constexpr std::int64_t kGrain = 4096;
constexpr std::int64_t kLongestBlock = 2048, kMostColumns = 256;

/// Independent lanes let it vectorise.
template <class Combine, class T>
GRAPH_IN_LOOP inline Partial<Combine, T> reduce_block(const T* x, std::int64_t size) {
  using Total = Partial<Combine, T>;
  constexpr std::int64_t kLanes = 16;
  Total total = identity<T>(Combine{});
  std::int64_t i = 0;
  if (std::is_floating_point_v<T> && size >= kLanes) {
    std::array<Total, kLanes> lanes;
    for (; i < kLanes; ++i) lanes[i] = Combine{}(total, Total{x[i]});
    for (; i + kLanes <= size; i += kLanes) {
      for (std::int64_t lane = 0; lane < kLanes; ++lane) lanes[lane] = Combine{}(lanes[lane], Total{x[i + lane]});
    }
#pragma GCC unroll 4
    for (std::int64_t half = kLanes / 2; half > 0; half /= 2) {
      for (std::int64_t lane = 0; lane < half; ++lane) lanes[lane] = Combine{}(lanes[lane], lanes[lane + half]);
    }
    total = lanes[0];
  }
  for (; i < size; ++i) total = Combine{}(total, Total{x[i]});
  return total;
}

/// Halving keeps a long sum's error small.
template <class Combine, class T>
Partial<Combine, T> reduce_long_row(const T* x, std::int64_t size) {
  if (size > kLongestBlock) {
    return Combine{}(reduce_long_row<Combine>(x, size / 2), reduce_long_row<Combine>(x + size / 2, size - size / 2));
  }
  Partial<Combine, T> total{};
  with_wide_vectors<32>([&](auto) { total = reduce_block<Combine>(x, size); });
  return total;
}

template <class Combine, class T>
void reduce_rows(const T* x, const AroundAxis& around, T* out) {
  const std::int64_t size = around.size;
  parallel::parallel_for(around.outer, kGrain / (size + 1) + 1, [=](std::int64_t begin, std::int64_t end) {
    with_wide_vectors<32>([=](auto) {
      for (std::int64_t row = begin; row < end; ++row) {
        out[row] = static_cast<T>(size > kLongestBlock ? reduce_long_row<Combine>(x + row * size, size)
                                                       : reduce_block<Combine>(x + row * size, size));
      }
    });
  });
}

/// Calls `body(first element, first result, width)` for strips of neighbouring lines.
template <class Body>
void for_each_strip(const AroundAxis& around, const Body& body) {
  const std::int64_t strips = (around.inner + kMostColumns - 1) / kMostColumns;
  const std::int64_t grain = kGrain / (around.size * std::min(around.inner, kMostColumns) + 1) + 1;
  parallel::parallel_for(around.outer * strips, grain, [&](std::int64_t begin, std::int64_t end) {
    with_wide_vectors<32>([&](auto) {
      for (std::int64_t strip = begin; strip < end; ++strip) {
        const std::int64_t outer = strip / strips, column = strip % strips * kMostColumns;
        body(outer * around.size * around.inner + column, outer * around.inner + column,
             std::min(kMostColumns, around.inner - column));
      }
    });
  });
}

template <class Combine, class T>
void reduce_columns(const T* x, const AroundAxis& around, T* out) {
  using Total = Partial<Combine, T>;
  for_each_strip(around, [=](std::int64_t first, std::int64_t result, std::int64_t width) GRAPH_IN_LOOP {
    std::array<Total, kMostColumns> totals;
    std::fill_n(totals.begin(), width, identity<T>(Combine{}));
    for (std::int64_t row = 0; row < around.size; ++row) {
      const T* line = x + first + row * around.inner;
      GRAPH_OFTEN_SHORT
      for (std::int64_t i = 0; i < width; ++i) totals[i] = Combine{}(totals[i], Total{line[i]});
    }
    GRAPH_OFTEN_SHORT
    for (std::int64_t i = 0; i < width; ++i) out[result + i] = static_cast<T>(totals[i]);
  });
}

template <Domain kDomain, class Combine>
Array reduce(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(result.dtype, result.shape);
  const AroundAxis around(operands[0].shape(), attributes.axis);
  with_dtype_in<kDomain>(result.dtype, [&]<class T>(T) {
    (around.inner == 1 ? reduce_rows<Combine, T> : reduce_columns<Combine, T>)(operands[0].as<T>(), around,
                                                                               output.as_mutable<T>());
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

/// A tie goes to what came first, and nothing beats a NaN. It has no branch, since those would be unpredictable.
template <class Better, class T>
GRAPH_IN_LOOP inline void consider(T next, std::int64_t here, T& best, std::int64_t& position) {
  const bool wins = static_cast<int>(Better{}(next, best) || is_nan(next)) > static_cast<int>(is_nan(best));
  best = wins ? next : best;
  position = wins ? here : position;
}

template <class Better, class T>
void search(const T* x, const AroundAxis& around, std::int64_t* out) {
  for_each_strip(around, [=](std::int64_t first, std::int64_t result, std::int64_t width) GRAPH_IN_LOOP {
    if (width == 1) {
      T best = x[first];
      std::int64_t position = 0;
      for (std::int64_t i = 1; i < around.size; ++i) consider<Better>(x[first + i * around.inner], i, best, position);
      out[result] = position;
      return;
    }
    std::array<T, kMostColumns> best;
    std::array<std::int64_t, kMostColumns> positions;
    std::copy_n(x + first, width, best.begin());
    std::fill_n(positions.begin(), width, 0);
    for (std::int64_t row = 1; row < around.size; ++row) {
      const T* line = x + first + row * around.inner;
      GRAPH_OFTEN_SHORT
      for (std::int64_t i = 0; i < width; ++i) consider<Better>(line[i], row, best[i], positions[i]);
    }
    std::copy_n(positions.begin(), width, out + result);
  });
}

template <class Better>
Array best_position(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(i64, result.shape);
  const AroundAxis around(operands[0].shape(), attributes.axis);
  detail::with_dtype(operands[0].dtype(), [&]<class T>(T) {
    search<Better>(operands[0].as<T>(), around, output.as_mutable<std::int64_t>());
  });
  return output;
}

constexpr std::array kPrimitives{
    reduction<Op::reduce_sum, kNumbers>("reduce_sum", Add{}),
    reduction<Op::reduce_prod, kNumbers>("reduce_prod", Multiply{}),
    reduction<Op::reduce_max, kAnyDType>("reduce_max", ReduceMax{}),
    reduction<Op::reduce_min, kAnyDType>("reduce_min", ReduceMin{}),
    primitive<Op::argmax, infer_best_position>("argmax", best_position<std::greater<>>),
    primitive<Op::argmin, infer_best_position>("argmin", best_position<std::less<>>),
};

}  // namespace

std::span<const Primitive> reduction_primitives() { return kPrimitives; }

}  // namespace graph::kernels
