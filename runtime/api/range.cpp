#include "graph/range.hpp"

#include <algorithm>

#include "graph/ops.hpp"
#include "operands/message.h"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

constexpr const char* kOp = "range";

Operand read_bound(const Tensor& tensor) {
  Operand bound = scalar(kOp, "each bound", read(tensor, kOp));
  if (!is_integer(dtype(bound))) raise("range: a bound must be an integer, but got ", type(bound));
  return bound;
}

/// The promoted type, except that signed and unsigned bounds meet in `i64`: `range(size, 0, -1)` counts down.
ElementType yielded_type(const std::array<Operand, 3>& bounds) {
  ElementType common = detail::promote(common_type(bounds[0], bounds[1]), element_type(bounds[2]));
  const bool any_signed = std::ranges::any_of(bounds, [](const Operand& x) { return is_signed_integer(dtype(x)); });
  if (any_signed && !is_signed_integer(common.dtype)) common.dtype = i64;
  return common;
}

Tensor fitted(const Operand& bound, ElementType common) {
  Operand converted = convert(bound, common);
  if (!holds_all(common.dtype, dtype(bound))) {
    require(compare(kOp, Relation::equal, with_weakness(bound, true), converted), "range: ", bound, " does not fit in ",
            common.dtype, ", the dtype of the range");
  }
  return detail::make_tensor(std::move(converted));
}

/// A default for a bound. Being weak and of the lowest integer dtype, it does not change what the range yields.
Tensor neutral(std::uint8_t value) { return value; }

}  // namespace

Range::Range(Tensor start, Tensor stop, Tensor step)
    : start_(std::move(start)), stop_(std::move(stop)), step_(std::move(step)) {}

Tensor Range::count() const {
  if (is_split(start_)) {
    // All three have one dtype on each path.
    return map_cases(start_, [&](const Tensor& each) {
      return Range(each, astype(stop_, each.dtype()), astype(step_, each.dtype())).count();
    });
  }
  const Operand start = read(start_, kOp), stop = read(stop_, kOp), step = read(step_, kOp);
  const Operand downward = map(Op::less, step, constant(0, dtype(step)));
  const auto by_direction = [&](const Operand& down, const Operand& up) {
    if (!is_known(downward)) return select(downward, down, up);
    return *downward.array.as<bool>() ? down : up;
  };
  const Operand low = by_direction(stop, start), high = by_direction(start, stop);
  // In u64, which wraps, the distance between any two values of one dtype is exact.
  const Operand stride = by_direction(map(Op::negate, cast(step, u64)), cast(step, u64));
  Operand count = map(Op::subtract, cast(high, u64), cast(low, u64));
  if (const Operand one = constant(1, u64); !stride.array.identical(one.array)) {
    count = map(Op::add, map(Op::divide, map(Op::subtract, count, one), stride), one);
  }
  return result(select(map(Op::less, low, high), count, constant(0, u64)), false);
}

Range::Iterator Range::begin() const { return {*this, 0}; }

Range::Iterator Range::end() const { return {*this, *on_host(kOp, read(count())).as<std::uint64_t>()}; }

Tensor Range::operator[](std::uint64_t steps) const {
  const Operand start = read(start_, kOp);
  const Operand moved = map(Op::multiply, constant(steps, dtype(start)), read(step_, kOp));
  return result(map(Op::add, start, moved), start.weak);
}

Range range(const Tensor& stop) { return range(neutral(0), stop); }

Range range(const Tensor& start, const Tensor& stop) { return range(start, stop, neutral(1)); }

Range range(const Tensor& start, const Tensor& stop, const Tensor& step) {
  if (is_split(start, stop, step)) {
    Range joined({}, {}, {});
    for_each_case([&](const auto&... bounds) { joined = range(bounds...); }, start, stop, step);
    return joined;
  }
  const std::array bounds{read_bound(start), read_bound(stop), read_bound(step)};
  require(map(Op::not_equal, bounds[2], constant(0, dtype(bounds[2]))), "range: the step is 0");
  const ElementType common = yielded_type(bounds);
  return {fitted(bounds[0], common), fitted(bounds[1], common), fitted(bounds[2], common)};
}

}  // namespace graph
