// Elementwise functions.
#include "api/bounds.h"
#include "graph/gradients.hpp"
#include "graph/ops.hpp"
#include "operands/complex.h"
#include "operands/direct.h"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

Tensor floating_function(const char* op, Op primitive, const Tensor& tensor) {
  if (is_split(tensor)) return by_case(floating_function, op, primitive, tensor);
  const Operand x = as_floating(read(tensor, op));
  return result(map(primitive, x), x.weak);
}

/// Integers are whole already, and keep their dtype.
Tensor rounding(const char* op, Op primitive, const Tensor& tensor) {
  if (is_split(tensor)) return by_case(rounding, op, primitive, tensor);
  const Operand x = read(tensor, op);
  return result(is_floating(dtype(x)) ? map(primitive, x) : x, x.weak);
}

Operand reciprocal(const Operand& x) { return map(Op::divide, constant(1, dtype(x)), x); }

bool can_be_negative(const Operand& x) { return is_floating(dtype(x)) || is_signed_integer(dtype(x)); }

}  // namespace

Tensor floor(const Tensor& x) { return rounding("floor", Op::floor, x); }
Tensor ceil(const Tensor& x) { return rounding("ceil", Op::ceil, x); }
Tensor round(const Tensor& x) { return rounding("round", Op::round, x); }

Tensor sqrt(const Tensor& x) { return floating_function("sqrt", Op::sqrt, x); }
Tensor exp(const Tensor& x) { return floating_function("exp", Op::exp, x); }
Tensor log(const Tensor& x) { return floating_function("log", Op::log, x); }
Tensor log1p(const Tensor& x) { return floating_function("log1p", Op::log1p, x); }
Tensor sin(const Tensor& x) { return floating_function("sin", Op::sin, x); }
Tensor cos(const Tensor& x) { return floating_function("cos", Op::cos, x); }
Tensor tanh(const Tensor& x) { return floating_function("tanh", Op::tanh, x); }
Tensor erf(const Tensor& x) { return floating_function("erf", Op::erf, x); }

Tensor abs(const Tensor& x) {
  if (is_split(x)) return by_case(abs, x);
  const Operand value = read(x, "abs");
  return result(can_be_negative(value) ? map(Op::abs, value) : value, value.weak);
}

Tensor sign(const Tensor& x) {
  if (is_split(x)) return by_case(sign, x);
  if (const Operand z = read(x, "sign"); is_complex(dtype(z))) return result(direction_of(z), z.weak);
  const Operand value = without_gradient(read(x, "sign")), zero = constant(0, dtype(value));
  // Zero and NaN stay as they are.
  const Operand unless_positive =
      can_be_negative(value) ? select(map(Op::less, value, zero), constant(-1, dtype(value)), value) : value;
  return result(select(map(Op::less, zero, value), constant(1, dtype(value)), unless_positive), value.weak);
}

Tensor rsqrt(const Tensor& x) {
  if (is_split(x)) return by_case(rsqrt, x);
  const Operand value = as_floating(read(x, "rsqrt"));
  return result(reciprocal(map(Op::sqrt, value)), value.weak);
}

Tensor square(const Tensor& x) { return binary("square", Op::multiply, x, x); }

Tensor sigmoid(const Tensor& x) {
  if (is_split(x)) return by_case(sigmoid, x);
  // `exp` of minus the magnitude cannot overflow, so both tails keep their accuracy, in the gradient too.
  const Operand value = as_floating(read(x, "sigmoid")), one = constant(1, dtype(value));
  require_real("sigmoid", value);
  const Operand is_negative = map(Op::less, value, constant(0, dtype(value)));
  const Operand tail = map(Op::exp, select(is_negative, value, map(Op::negate, value)));
  return result(map(Op::divide, select(is_negative, tail, one), map(Op::add, one, tail)), value.weak);
}

Tensor relu(const Tensor& x) {
  if (is_split(x)) return by_case(relu, x);
  const Operand value = read(x, "relu"), zero = constant(0, dtype(value));
  require_real("relu", value);
  // `maximum` is one kernel, but would have half a gradient at 0.
  if (is_plainly_eager() || !is_floating(dtype(value))) return result(map(Op::maximum, value, zero), value.weak);
  return result(select(map(Op::less_equal, value, zero), zero, value), value.weak);
}

Tensor stop_gradient(const Tensor& x) {
  if (is_split(x)) return by_case(stop_gradient, x);
  return detail::make_tensor(without_gradient(read(x, "stop_gradient")));
}

Tensor isnan(const Tensor& x) {
  if (is_split(x)) return by_case(isnan, x);
  const Operand value = read(x, "isnan");
  return result(map(Op::not_equal, value, value), value.weak);
}

Tensor isfinite(const Tensor& x) {
  if (is_split(x)) return by_case(isfinite, x);
  const Operand value = read(x, "isfinite");
  return result(is_finite(value), value.weak);
}

Tensor pow(const Tensor& base, const Tensor& exponent) { return binary("pow", Op::power, base, exponent); }
Tensor maximum(const Tensor& a, const Tensor& b) { return binary("maximum", Op::maximum, a, b); }
Tensor minimum(const Tensor& a, const Tensor& b) { return binary("minimum", Op::minimum, a, b); }

Tensor clip(const Tensor& x, const Tensor& low, const Tensor& high) {
  if (is_split(x, low, high)) return by_case(clip, x, low, high);
  const Operand value = read(x, "clip"), lowest = read(within_range(low, x)), highest = read(within_range(high, x));
  const ElementType common = detail::promote(common_type(value, lowest), element_type(highest));
  const Operand raised = combine("clip", Op::maximum, convert(value, common), convert(lowest, common));
  return detail::make_tensor(combine("clip", Op::minimum, raised, convert(highest, common)));
}

Tensor where(const Tensor& condition, const Tensor& if_true, const Tensor& if_false) {
  if (is_split(condition, if_true, if_false)) return by_case(where, condition, if_true, if_false);
  const Operand mask = read(condition, "where"), a = read(if_true, "where"), b = read(if_false, "where");
  const Broadcast all(shape(mask), common_shape("where", shape(a), shape(b)));
  require_sizes(all.fits, "where: shapes ", shape(mask), ", ", shape(a), " and ", shape(b), " do not broadcast");
  const ElementType common = common_type(a, b);
  const auto as = [&](const Operand& x, DType dtype) { return stretched(cast(x, dtype), all.shape); };
  return result(select(as(mask, boolean), as(a, common.dtype), as(b, common.dtype)), common.weak);
}

}  // namespace graph
