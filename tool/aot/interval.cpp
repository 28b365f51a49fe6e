#include "aot/interval.h"

#include <cmath>
#include <limits>

#include "ir/sizes.h"

namespace graphlift::aot {
namespace {

using namespace graph;
using ir::Op;
using Number = long double;

constexpr Number kInfinity = std::numeric_limits<Number>::infinity();
constexpr Interval kAnything{-kInfinity, kInfinity};

bool is_finite(Interval x) { return x.low > -kInfinity && x.high < kInfinity; }
Interval truth(bool surely, bool possibly) { return {surely ? 1.0L : 0.0L, possibly ? 1.0L : 0.0L}; }

/// For a function that is monotonic in each operand. Floats are rounded as the graph rounds them.
template <class Function>
Interval at_corners(DType dtype, Interval a, Interval b, const Function& function) {
  const auto at = [&](Number x, Number y) -> Number {
    if (dtype == f32) return function(static_cast<float>(x), static_cast<float>(y));
    return dtype == f64 ? function(static_cast<double>(x), static_cast<double>(y)) : function(x, y);
  };
  const auto [low, high] = std::minmax({at(a.low, b.low), at(a.low, b.high), at(a.high, b.low), at(a.high, b.high)});
  return {low, high};
}

Interval quotient(DType dtype, Interval a, Interval b) {
  if (b.low <= 0 && b.high >= 0) {
    const Number most = std::max(-a.low, a.high);
    return is_floating(dtype) ? kAnything : Interval{a.low >= 0 && b.low >= 0 ? 0 : -most, most};
  }
  const Interval exact = at_corners(dtype, a, b, [](auto x, auto y) { return x / y; });
  return is_floating(dtype) ? exact : Interval{std::trunc(exact.low), std::trunc(exact.high)};
}

Interval remainder(Interval a, Interval b) {
  if (a.low == a.high && b.low == b.high && b.low != 0) return {std::fmod(a.low, b.low), std::fmod(a.low, b.low)};
  const Number most = std::max({-b.low, b.high, 1.0L}) - 1;
  return {std::clamp(a.low, -most, 0.0L), std::clamp(a.high, 0.0L, most)};
}

Interval shifted(Op op, Interval a, Interval count) {
  constexpr Number kBits = 64;
  if (count.low < 0 || count.high >= kBits) return kAnything;
  const Interval factor{std::exp2(count.low), std::exp2(count.high)};
  if (op == Op::shift_left) return at_corners(i64, a, factor, [](auto x, auto y) { return x * y; });
  return at_corners(i64, a, factor, [](auto x, auto y) { return std::floor(x / y); });
}

Interval converted(DType to, Interval a) {
  if (to == boolean) return truth(a.low > 0 || a.high < 0, !a.is_exactly(0));
  if (is_floating(to)) return at_corners(to, a, a, [](auto x, auto) { return x; });
  return {std::trunc(a.low), std::trunc(a.high)};
}

Interval of_bits(Op op, DType dtype, Interval a, Interval b) {
  if (dtype != boolean) return op == Op::bit_and && b.low >= 0 ? Interval{0, b.high} : kAnything;
  if (op == Op::bit_not) return {1 - a.high, 1 - a.low};
  if (op == Op::bit_and) return {std::min(a.low, b.low), std::min(a.high, b.high)};
  return {std::max(a.low, b.low), std::max(a.high, b.high)};
}

Interval of_elementwise(Op op, DType dtype, Interval a, Interval b) {
  const bool may_be_equal = a.low <= b.high && b.low <= a.high, are_equal = a.low == a.high && a == b;
  switch (op) {
    case Op::negate:
      return {-a.high, -a.low};
    case Op::abs:
      return {std::max({a.low, -a.high, 0.0L}), std::max(-a.low, a.high)};
    case Op::add:
      return at_corners(dtype, a, b, [](auto x, auto y) { return x + y; });
    case Op::subtract:
      return at_corners(dtype, a, b, [](auto x, auto y) { return x - y; });
    case Op::multiply:
      return at_corners(dtype, a, b, [](auto x, auto y) { return x * y; });
    case Op::divide:
      return quotient(dtype, a, b);
    case Op::remainder:
      return is_floating(dtype) ? kAnything : remainder(a, b);
    case Op::minimum:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::maximum:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::shift_left:
    case Op::shift_right:
      return shifted(op, a, b);
    case Op::equal:
      return truth(are_equal, may_be_equal);
    case Op::not_equal:
      return truth(!may_be_equal, !are_equal);
    case Op::less:
      return truth(a.high < b.low, a.low < b.high);
    case Op::less_equal:
      return truth(a.high <= b.low, a.low <= b.high);
    case Op::cast:
      return converted(dtype, a);
    default:
      return of_bits(op, dtype, a, b);
  }
}

Interval of_any(const ir::Node& node, std::span<const Interval> operands) {
  const DType dtype = node.result()->type.dtype;
  if (node.op == Op::select) {
    if (operands[0].low == operands[0].high) return operands[operands[0].low != 0 ? 1 : 2];
    return hull(operands[1], operands[2]);
  }
  if (!std::ranges::all_of(operands, is_finite)) return kAnything;
  if (ir::is_elementwise(node.op)) return of_elementwise(node.op, dtype, operands.front(), operands.back());
  const Shape& shape = node.operands[0]->type.shape;
  const bool may_be_empty = ir::is_open(shape) || shape.elements() == 0;
  if (!ir::is_reduction(node.op)) return may_be_empty ? hull(operands[0], {}) : operands[0];
  if (may_be_empty) return kAnything;
  const auto length = static_cast<Number>(shape[static_cast<std::size_t>(node.attributes.axis)]);
  if (node.op == Op::argmax || node.op == Op::argmin) return {0, length - 1};
  if (node.op != Op::reduce_sum) return operands[0];
  return is_floating(dtype) ? kAnything : Interval{operands[0].low * length, operands[0].high * length};
}

}  // namespace

Interval whole_range(DType dtype) {
  if (is_floating(dtype)) return kAnything;
  const Number limit = static_cast<Number>(std::uint64_t{1} << (detail::definition_of(dtype).digits - 1)) * 2;
  return {is_signed_integer(dtype) ? -limit : 0, limit - 1};
}

Interval interval_of(const ir::Array& constant) {
  if (is_complex(constant.dtype()) || constant.size() == 0) return whole_range(constant.dtype());
  return detail::with_dtype(constant.dtype(), [&]<class T>(T) {
    Interval all{kInfinity, -kInfinity};
    for (const T element : std::span(constant.as<T>(), static_cast<std::size_t>(constant.size()))) {
      const auto number = static_cast<Number>(+element);
      all = hull(all, std::isfinite(number) ? Interval{number, number} : kAnything);
    }
    return all;
  });
}

bool has_interval_rule(const ir::Node& node) {
  using enum ir::Op;
  static constexpr ir::OpSet kOps{negate,     abs,        add,     subtract,   multiply, divide,       remainder,
                                  minimum,    maximum,    bit_not, bit_and,    bit_or,   shift_left,   shift_right,
                                  equal,      not_equal,  less,    less_equal, select,   cast,         broadcast,
                                  reshape,    transpose,  flip,    slice,      gather,   gather_along, reduce_sum,
                                  reduce_max, reduce_min, argmax,  argmin};
  if (!kOps.contains(node.op)) return false;
  const ir::Type& type = node.result()->type;
  // Floats matter only as counters.
  return !is_floating(type.dtype) || (type.shape.empty() && (type.dtype == f32 || type.dtype == f64));
}

Interval interval_of(const ir::Node& node, std::span<const Interval> operands) {
  const Interval whole = whole_range(node.result()->type.dtype);
  const bool finds_position = node.op == Op::argmax || node.op == Op::argmin;
  const Interval found = of_any(node, finds_position ? std::span<const Interval>() : operands);
  // An integer that leaves its range wraps around.
  return is_finite(found) && found.low >= whole.low && found.high <= whole.high ? found : whole;
}

}  // namespace graphlift::aot
