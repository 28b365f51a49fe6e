// Primitives that reduce one axis.
#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numbers>

#include "core/parallel_for.h"
#include "kernels/domain.h"
#include "kernels/scalar.h"
#include "kernels/strided.h"
#include "kernels/vectors.h"
#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

/// Puts the reduced axis back.
Operand kept(const VjpContext& s, const Operand& reduced) { return insert_axis(reduced, s.attributes.axis); }
Operand total(const VjpContext& s, const Operand& x) { return kept(s, along(Op::reduce_sum, x, s.attributes.axis)); }

void sum_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return broadcast(kept(s, g), s.type(0).shape); });
}

Operand real(double value) { return constant(value, f64); }

/// `x * 2^exponent`, of `f64`. It takes three steps, since that power alone may be out of range.
Operand scaled(const Operand& x, const Operand& exponent) {
  const Operand limited = map(Op::minimum, map(Op::maximum, exponent, real(-3000)), real(3000));
  const Operand third = map(Op::floor, map(Op::divide, limited, real(3)));
  const Operand rest = map(Op::subtract, limited, map(Op::add, third, third)), step = map(Op::power, real(2), third);
  return map(Op::multiply, map(Op::multiply, map(Op::multiply, x, map(Op::power, real(2), rest)), step), step);
}

/// For each factor, a whole number near its binary logarithm. They round the running sum of the logarithms, so every
/// run of the scaled factors has a product near 1.
Operand exponents_of(const Operand& factors, int axis) {
  const Operand natural = map(Op::log, map(Op::abs, factors));
  const Operand own = map(Op::multiply, natural, real(std::numbers::log2e)), so_far = along(Op::cumsum, own, axis);
  return map(Op::subtract, map(Op::floor, so_far), map(Op::floor, map(Op::subtract, so_far, own)));
}

/// The product of the other elements. Zeros, infinities, NaNs and the binary exponents are kept apart from the rest, so
/// that an element can be divided out again and the whole product need not be in range.
void prod_vjp(VjpContext& s, Operand g) {
  const int axis = s.attributes.axis;
  const Operand x = cast(s.operand(0), f64), zero = real(0), one = real(1), vanishes = is_zero(x);
  const auto sum_of_others = [&](const Operand& parts) { return map(Op::subtract, total(s, parts), parts); };
  const Operand unit = select(map(Op::less, x, zero), real(-1), one);
  const Operand factors = select(vanishes, one, select(is_finite(x), x, unit)), exponents = exponents_of(factors, axis);
  const Operand mantissas = scaled(factors, map(Op::negate, exponents));
  const Operand of_mantissas = map(Op::divide, kept(s, along(Op::reduce_prod, mantissas, axis)), mantissas);
  // A single other zero stays a value, since a second derivative is not zero by it.
  const Operand count = sum_of_others(cast(vanishes, f64));
  const Operand of_zeros =
      select(is_zero(count), one, select(map(Op::equal, count, one), sum_of_others(select(vanishes, x, zero)), zero));
  const auto has_no_other = [&](const Operand& is_one) { return is_zero(sum_of_others(cast(is_one, f64))); };
  const Operand infinity = real(std::numeric_limits<double>::infinity());
  const Operand of_infinities = select(has_no_other(map(Op::equal, map(Op::abs, x), infinity)), one, infinity);
  const Operand of_non_finite = select(has_no_other(map(Op::bit_not, map(Op::equal, x, x))), of_infinities,
                                       real(std::numeric_limits<double>::quiet_NaN()));
  const Operand cotangent = cast(kept(s, g), f64);
  const Operand part =
      map(Op::multiply, cotangent, map(Op::multiply, of_mantissas, map(Op::multiply, of_zeros, of_non_finite)));
  s.add(0, [&] { return cast(harmless(scaled(part, sum_of_others(exponents)), is_zero(cotangent)), dtype(g)); });
}

/// Equal extremes share their cotangent evenly.
void extreme_vjp(VjpContext& s, Operand g) {
  const Operand x = s.operand(0), wins = map(Op::equal, x, kept(s, s.result()));
  const Operand share = map(Op::divide, kept(s, g), total(s, cast(wins, dtype(g))));
  s.add(0, [&] { return select(wins, share, constant(0, dtype(g))); });
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

template <Domain kDomain>
Type infer_reduction(const Use& use) {
  use.require_operands(1);
  return {use.require_dtype(kDomain), detail::without_axis(use.operands[0].shape, use.require_axis())};
}

Dims reduction_sizes(SizeUse& use) { return detail::without_axis(use.operands[0], use.axis()); }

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

/// Which of several NaNs is the extreme would depend on the order of the steps, so the result is always the same one.
template <class Combine, class T>
GRAPH_IN_LOOP inline T finished(Partial<Combine, T> total) {
  constexpr bool kIsExtreme = std::is_same_v<Combine, ReduceMax> || std::is_same_v<Combine, ReduceMin>;
  return kIsExtreme && is_nan(total) ? std::numeric_limits<T>::quiet_NaN() : static_cast<T>(total);
}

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
        out[row] = finished<Combine, T>(size > kLongestBlock ? reduce_long_row<Combine>(x + row * size, size)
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
    for (std::int64_t i = 0; i < width; ++i) out[result + i] = finished<Combine, T>(totals[i]);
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

template <Domain kDomain, class Combine>
constexpr OpDef reduction(OpDef record) {
  record.kind = Kind::reduction;
  record.attributes = {.axis = true};
  record.type_rule = infer_reduction<kDomain>;
  record.size_rule = reduction_sizes;
  record.evaluate = reduce<kDomain, Combine>;
  return record;
}

Type infer_best_position(const Use& use) {
  const Shape shape = infer_reduction<kAnyDType>(use).shape;
  use.require(use.operands[0].shape[use.require_axis()] != 0, "an axis that is not empty");
  return {i64, shape};
}

Dims best_position_sizes(SizeUse& use) {
  use.within(1, use.operands[0][use.axis()]);
  return reduction_sizes(use);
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
  with_dtype_in<kAnyDType>(operands[0].dtype(), [&]<class T>(T) {
    search<Better>(operands[0].as<T>(), around, output.as_mutable<std::int64_t>());
  });
  return output;
}

const OpFamily kReductionOps{
    reduction<kNumbers, Add>({.op = Op::reduce_sum, .name = "reduce_sum", .vjp = {Reads::nothing, autodiff::sum_vjp}}),
    reduction<kNumbers, Multiply>(
        {.op = Op::reduce_prod, .name = "reduce_prod", .vjp = {Reads::operands, autodiff::prod_vjp}}),
    reduction<kAnyDType, ReduceMax>(
        {.op = Op::reduce_max, .name = "reduce_max", .vjp = {Reads::both, autodiff::extreme_vjp}}),
    reduction<kAnyDType, ReduceMin>(
        {.op = Op::reduce_min, .name = "reduce_min", .vjp = {Reads::both, autodiff::extreme_vjp}}),
    {.op = Op::argmax,
     .name = "argmax",
     .kind = Kind::reduction,
     .attributes = {.axis = true},
     .type_rule = infer_best_position,
     .size_rule = best_position_sizes,
     .evaluate = best_position<std::greater<>>,
     .vjp = kZeroGradient},
    {.op = Op::argmin,
     .name = "argmin",
     .kind = Kind::reduction,
     .attributes = {.axis = true},
     .type_rule = infer_best_position,
     .size_rule = best_position_sizes,
     .evaluate = best_position<std::less<>>,
     .vjp = kZeroGradient},
};

}  // namespace
}  // namespace graph::kernels
