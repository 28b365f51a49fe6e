// Reductions, and the ops along an axis that are built from them.
#include "graph/ops.hpp"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

/// One axis of `x` to reduce. Errors name the user's `op` and `original` shape.
struct Reduction {
  const char* op;
  Operand x;
  int axis;
  Dims original;

  Operand of(Op primitive, const Operand& values) const { return along(primitive, values, axis); }
  /// Puts the axis back, so that a reduced value broadcasts against `x`.
  Operand kept(const Operand& reduced) const { return insert_axis(reduced, axis); }
  void require_real() const {
    if (is_complex(dtype(x))) ops::require_real(op, ops::reshape(x, original));
  }
  Dim size() const { return shape(x)[axis]; }
};

/// Its result lacks the axis, and carries its weakness.
using Reducer = Operand (*)(const Reduction&);

Reduction on_axis(const char* op, const Tensor& tensor, std::int64_t axis) {
  const Operand x = read(tensor, op);
  return {op, x, detail::resolve_axis(op, axis, shape(x)), shape(x)};
}

Tensor reduce(const char* op, Reducer reducer, const Tensor& tensor) {
  if (is_split(tensor)) return by_case(reduce, op, reducer, tensor);
  const Operand x = read(tensor, op);
  return detail::make_tensor(reducer({op, with_weakness(flatten(x), x.weak), 0, shape(x)}));
}

Tensor reduce(const char* op, Reducer reducer, const Tensor& tensor, std::int64_t axis, bool keepdims) {
  if (is_split(tensor)) return by_case(reduce, op, reducer, tensor, axis, keepdims);
  const Reduction reduction = on_axis(op, tensor, axis);
  const Operand reduced = reducer(reduction);
  return result(keepdims ? reduction.kept(reduced) : reduced, reduced.weak);
}

template <Op kPrimitive>
Operand total(const Reduction& r) {
  return with_weakness(r.of(kPrimitive, as_count(r.x)), r.x.weak);
}

template <Op kPrimitive>
Operand extreme(const Reduction& r) {
  r.require_real();
  require_sizes(is_less(0, r.size()), r.op, ": there is nothing to choose from in shape ", r.original);
  const bool is_position = kPrimitive == Op::argmax || kPrimitive == Op::argmin;
  return with_weakness(r.of(kPrimitive, r.x), r.x.weak && !is_position);
}

template <Op kPrimitive>
Operand truth(const Reduction& r) {
  return with_weakness(r.of(kPrimitive, cast(r.x, boolean)), r.x.weak);
}

Operand average(const Reduction& r) {
  const DType summed = dtype(r.x) == f32 || is_complex(dtype(r.x)) ? dtype(r.x) : f64;
  const Operand mean =
      map(Op::divide, r.of(Op::reduce_sum, cast(r.x, summed)), value_of(r.size(), detail::real_dtype(summed)));
  return convert(mean, floating_type(element_type(r.x)));
}

Operand length(const Reduction& r) {
  if (is_complex(dtype(r.x))) return length({r.op, with_weakness(map(Op::abs, r.x), r.x.weak), r.axis, r.original});
  const auto unscaled = [&](const Operand& x) {
    const Operand squares = r.of(Op::reduce_sum, map(Op::multiply, x, x)), zero = constant(0, dtype(x));
    // The choice changes no value. It makes the gradient at zero 0, where that of `sqrt` is infinite.
    return select(map(Op::equal, squares, zero), zero, map(Op::sqrt, squares));
  };
  const ElementType type = floating_type(element_type(r.x));
  // The squares of any other dtype are well within the range of an f64.
  if (dtype(r.x) != f64) return convert(unscaled(cast(r.x, f64)), type);
  // Scaling by a power of two is exact.
  const Operand largest = r.of(Op::reduce_max, map(Op::abs, r.x));
  const Operand huge = map(Op::less, constant(0x1p400, f64), largest),
                tiny = map(Op::less, largest, constant(0x1p-400, f64));
  const Operand scale = select(huge, constant(0x1p-600, f64), select(tiny, constant(0x1p600, f64), constant(1, f64)));
  return convert(map(Op::divide, unscaled(map(Op::multiply, r.x, r.kept(scale))), scale), type);
}

/// What to subtract before `exp` so that it cannot overflow: the largest value, unless that is infinite.
Operand finite_peak(const Reduction& r, const Operand& x) {
  r.require_real();
  const Operand peak = r.of(Op::reduce_max, x);
  return select(is_finite(peak), peak, constant(0, dtype(x)));
}

Operand log_of_summed_exp(const Reduction& r, const Operand& x) {
  return map(Op::log, r.of(Op::reduce_sum, map(Op::exp, x)));
}

Operand soft_maximum(const Reduction& r) {
  const Operand x = as_floating(r.x), peak = finite_peak(r, without_gradient(x));
  return with_weakness(map(Op::add, log_of_summed_exp(r, map(Op::subtract, x, r.kept(peak))), peak), x.weak);
}

}  // namespace

Tensor sum(const Tensor& x) { return reduce("sum", total<Op::reduce_sum>, x); }
Tensor sum(const Tensor& x, HostInt axis, bool keepdims) {
  return reduce("sum", total<Op::reduce_sum>, x, axis, keepdims);
}

Tensor prod(const Tensor& x) { return reduce("prod", total<Op::reduce_prod>, x); }
Tensor prod(const Tensor& x, HostInt axis, bool keepdims) {
  return reduce("prod", total<Op::reduce_prod>, x, axis, keepdims);
}

Tensor mean(const Tensor& x) { return reduce("mean", average, x); }
Tensor mean(const Tensor& x, HostInt axis, bool keepdims) { return reduce("mean", average, x, axis, keepdims); }

Tensor max(const Tensor& x) { return reduce("max", extreme<Op::reduce_max>, x); }
Tensor max(const Tensor& x, HostInt axis, bool keepdims) {
  return reduce("max", extreme<Op::reduce_max>, x, axis, keepdims);
}

Tensor min(const Tensor& x) { return reduce("min", extreme<Op::reduce_min>, x); }
Tensor min(const Tensor& x, HostInt axis, bool keepdims) {
  return reduce("min", extreme<Op::reduce_min>, x, axis, keepdims);
}

Tensor any(const Tensor& x) { return reduce("any", truth<Op::reduce_max>, x); }
Tensor any(const Tensor& x, HostInt axis, bool keepdims) {
  return reduce("any", truth<Op::reduce_max>, x, axis, keepdims);
}

Tensor all(const Tensor& x) { return reduce("all", truth<Op::reduce_min>, x); }
Tensor all(const Tensor& x, HostInt axis, bool keepdims) {
  return reduce("all", truth<Op::reduce_min>, x, axis, keepdims);
}

Tensor norm(const Tensor& x) { return reduce("norm", length, x); }
Tensor norm(const Tensor& x, HostInt axis, bool keepdims) { return reduce("norm", length, x, axis, keepdims); }

Tensor logsumexp(const Tensor& x) { return reduce("logsumexp", soft_maximum, x); }
Tensor logsumexp(const Tensor& x, HostInt axis, bool keepdims) {
  return reduce("logsumexp", soft_maximum, x, axis, keepdims);
}

Tensor argmax(const Tensor& x) { return reduce("argmax", extreme<Op::argmax>, x); }
Tensor argmax(const Tensor& x, HostInt axis, bool keepdims) {
  return reduce("argmax", extreme<Op::argmax>, x, axis, keepdims);
}

Tensor argmin(const Tensor& x) { return reduce("argmin", extreme<Op::argmin>, x); }
Tensor argmin(const Tensor& x, HostInt axis, bool keepdims) {
  return reduce("argmin", extreme<Op::argmin>, x, axis, keepdims);
}

// In these two the gradient also passes through the peak. That gives the largest logit minus the sum of the others'
// gradients, where its own would be lost in rounding `1 - softmax`.
Tensor softmax(const Tensor& x, HostInt axis) {
  if (is_split(x)) return by_case(softmax, x, axis);
  const Reduction r = on_axis("softmax", x, axis);
  r.require_real();
  const Operand logits = as_floating(r.x);
  const Operand weights = map(Op::exp, map(Op::subtract, logits, r.kept(r.of(Op::reduce_max, logits))));
  return result(map(Op::divide, weights, r.kept(r.of(Op::reduce_sum, weights))), logits.weak);
}

Tensor log_softmax(const Tensor& x, HostInt axis) {
  if (is_split(x)) return by_case(log_softmax, x, axis);
  const Reduction r = on_axis("log_softmax", x, axis);
  const Operand logits = as_floating(r.x), shifted = map(Op::subtract, logits, r.kept(finite_peak(r, logits)));
  return result(map(Op::subtract, shifted, r.kept(log_of_summed_exp(r, shifted))), logits.weak);
}

}  // namespace graph
