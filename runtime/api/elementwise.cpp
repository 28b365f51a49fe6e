// The functions of `elementwise.hpp`.
#include "graph/elementwise.hpp"

#include <cmath>
#include <limits>

#include "api/bounds.h"
#include "graph/complex.hpp"
#include "graph/gradients.hpp"
#include "graph/ops.hpp"
#include "operands/nan_check.h"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

/// These two run the primitive that has the function's name.
Tensor on_floats(const char* op, const Tensor& tensor) {
  if (is_split(tensor)) return by_case(on_floats, op, tensor);
  const Operand x = as_floating(read(tensor, op));
  return result(map(ir::op_named(op), x), x.weak);
}

Tensor on_floats(const char* op, const Tensor& first, const Tensor& second) {
  if (is_split(first, second)) return by_case(on_floats, op, first, second);
  const Operand a = read(first, op), b = read(second, op);
  const ElementType common = floating_type(common_type(a, b));
  const Dims both = common_shape(op, shape(a), shape(b));
  const auto operand = [&](const Operand& x) { return stretched(cast(x, common.dtype), both); };
  return result(map(ir::op_named(op), operand(a), operand(b)), common.weak);
}

/// As booleans, which are weak if the tensor is.
Tensor truth(const Tensor& x) { return x != 0; }

/// Whether a truncated quotient lies above the true one.
Tensor rounds_up(const Tensor& remainder, const Tensor& divisor) {
  return (remainder != 0) & ((remainder < 0) != (divisor < 0));
}

/// The remainder of C++, and the divisor in its dtype.
std::pair<Tensor, Tensor> truncated(const char* op, const Tensor& a, const Tensor& b) {
  const Tensor remainder = binary(op, Op::remainder, a, b);
  return {remainder, detail::make_tensor(convert(read(b), element_type(read(remainder))))};
}

/// The C library knows no 16-bit floats. Just over half a unit in the last place rounds to the neighbour.
Tensor narrow_neighbour(const Tensor& from, const Tensor& towards, DType dtype) {
  const NanCheckPause pause;
  const auto [digits, most_exponent] = dtype == bf16 ? std::pair(8, 127) : std::pair(11, 15);
  const double half_unit = std::ldexp(1, -digits), largest = std::ldexp(2 - 2 * half_unit, most_exponent);
  const Tensor x = astype(astype(from, dtype), f64), goal = astype(astype(towards, dtype), f64);
  const Tensor step = maximum(abs(x) * half_unit * (1 + 2 * half_unit), std::ldexp(1, 2 - most_exponent - digits));
  const Tensor next = where(isfinite(x), x + stop_gradient(where(goal < x, -step, step)), sign(x) * largest);
  return astype(where((x == goal) | isnan(goal), goal, on_floats("copysign", next, where(x == 0, goal, x))), dtype);
}

}  // namespace

template <>
Tensor tan(const TensorArgument& x) {
  return on_floats("tan", x);
}
template <>
Tensor asin(const TensorArgument& x) {
  return on_floats("asin", x);
}
template <>
Tensor acos(const TensorArgument& x) {
  return on_floats("acos", x);
}
template <>
Tensor atan(const TensorArgument& x) {
  return on_floats("atan", x);
}
template <>
Tensor sinh(const TensorArgument& x) {
  return on_floats("sinh", x);
}
template <>
Tensor cosh(const TensorArgument& x) {
  return on_floats("cosh", x);
}
template <>
Tensor asinh(const TensorArgument& x) {
  return on_floats("asinh", x);
}
template <>
Tensor acosh(const TensorArgument& x) {
  return on_floats("acosh", x);
}
template <>
Tensor atanh(const TensorArgument& x) {
  return on_floats("atanh", x);
}
template <>
Tensor expm1(const TensorArgument& x) {
  return on_floats("expm1", x);
}
template <>
Tensor log2(const TensorArgument& x) {
  return on_floats("log2", x);
}
template <>
Tensor log10(const TensorArgument& x) {
  return on_floats("log10", x);
}
template <>
Tensor erfc(const TensorArgument& x) {
  return on_floats("erfc", x);
}
template <>
Tensor erfinv(const TensorArgument& x) {
  return on_floats("erfinv", x);
}
template <>
Tensor lgamma(const TensorArgument& x) {
  return on_floats("lgamma", x);
}
template <>
Tensor atan2(const TensorArgument& y, const TensorArgument& x) {
  return on_floats("atan2", y, x);
}
template <>
Tensor copysign(const TensorArgument& magnitude, const TensorArgument& sign) {
  return on_floats("copysign", magnitude, sign);
}
template <>
Tensor hypot(const TensorArgument& a, const TensorArgument& b) {
  return on_floats("hypot", a, b);
}
template <>
Tensor logaddexp(const TensorArgument& a, const TensorArgument& b) {
  return on_floats("logaddexp", a, b);
}

template <>
Tensor nextafter(const TensorArgument& from, const TensorArgument& towards) {
  const Tensor next = on_floats("nextafter", from, towards);
  return detail::is_narrow(next.dtype()) ? narrow_neighbour(from, towards, next.dtype()) : next;
}

template <>
Tensor reciprocal(const TensorArgument& x) {
  if (is_split(x)) return by_case(reciprocal<>, x);
  return 1 / detail::make_tensor(as_floating(read(x, "reciprocal")));
}

template <>
Tensor trunc(const TensorArgument& x) {
  if (is_complex(x.dtype())) require_real("trunc", read(x));
  return where(x < 0, ceil(x), floor(x));
}

template <>
Tensor mod(const TensorArgument& a, const TensorArgument& b) {
  if (is_split(a, b)) return by_case(mod<>, a, b);
  const auto [remainder, divisor] = truncated("mod", a, b);
  Tensor moved = where(rounds_up(remainder, divisor), remainder + divisor, remainder);
  if (!is_floating(moved.dtype())) return moved;
  // A zero has the divisor's sign, and keeps its gradient.
  return where(divisor < 0, -(0 - moved), moved + 0);
}

template <>
Tensor floor_divide(const TensorArgument& a, const TensorArgument& b) {
  if (is_split(a, b)) return by_case(floor_divide<>, a, b);
  const NanCheckPause pause;
  const auto [remainder, divisor] = truncated("floor_divide", a, b);
  const Tensor is_above = rounds_up(remainder, divisor), rounded = a / divisor;
  if (!is_floating(rounded.dtype())) return where(is_above, rounded - 1, rounded);
  // The rounded quotient may reach a whole number that the true one falls short of, as 1 / 0.1 does.
  const Tensor whole = round((a - remainder) / divisor), below = where(is_above, whole - 1, whole);
  return pause.checked("floor_divide", stop_gradient(where(divisor == 0, rounded, copysign(below, rounded))),
                       {read(a), read(b)});
}

template <>
Tensor clip(const TensorArgument& x, const OptionalTensor& low, const OptionalTensor& high) {
  const auto bounded = [&](Op op, const Tensor& y, const Tensor& bound) {
    return binary("clip", op, y, is_split(y, bound) ? bound : within_range(bound, y));
  };
  const Tensor raised = low.is_given() ? bounded(Op::maximum, x, low) : Tensor(x);
  return high.is_given() ? bounded(Op::minimum, raised, high) : raised;
}

template <>
Tensor isinf(const TensorArgument& x) {
  if (is_complex(x.dtype())) return isinf(real(x)) | isinf(imag(x));
  return ~(isfinite(x) | isnan(x));
}

template <>
Tensor signbit(const TensorArgument& x) {
  if (is_complex(x.dtype())) require_real("signbit", read(x));
  return (is_floating(x.dtype()) ? on_floats("copysign", 1, x) : Tensor(x)) < 0;
}

template <>
Tensor logical_not(const TensorArgument& x) {
  return x == 0;
}
template <>
Tensor logical_and(const TensorArgument& a, const TensorArgument& b) {
  return binary("logical_and", Op::bit_and, truth(a), truth(b));
}
template <>
Tensor logical_or(const TensorArgument& a, const TensorArgument& b) {
  return binary("logical_or", Op::bit_or, truth(a), truth(b));
}
template <>
Tensor logical_xor(const TensorArgument& a, const TensorArgument& b) {
  return binary("logical_xor", Op::bit_xor, truth(a), truth(b));
}

}  // namespace graph
