// `recurrence(a, b)` along an axis: y[0] = b[0], and y[i] = a[i] * y[i - 1] + b[i]. A cumulative product is one, and so
// are its derivatives, which therefore divide by no element.
#include <complex>

#include "kernels/domain.h"
#include "kernels/scalar.h"
#include "kernels/strided.h"
#include "operands/complex.h"
#include "primitives/batching.h"
#include "primitives/jvp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

/// Each element's predecessor along the axis, or 0.
Operand predecessors(const Operand& x, int axis) {
  Dims lined_up{shape(x)[axis]};
  const Operand before = map(Op::subtract, iota(lined_up[0], i64), constant(1, i64));
  while (lined_up.size() + axis < rank(x)) lined_up.push_back(1);
  const Operand is_first = reshape(map(Op::less, before, constant(0, i64)), lined_up);
  return select(is_first, like(x, 0), apply(Op::gather, {.axis = axis}, x, before));
}

void recurrence_vjp(VjpContext& s, Operand g) {
  const int axis = s.attributes.axis;
  const auto reversed = [&](const Operand& x) { return along(Op::flip, x, axis); };
  const Operand later = reversed(g), factors = predecessors(reversed(conjugate(s.operand(0))), axis);
  // Until the first cotangent that is not zero, the factors must not make NaN of it.
  const Operand unused = is_zero(predecessors(along(Op::cumsum, cast(cast(later, boolean), f64), axis), axis));
  Operand onward = reversed(apply(s.op, s.attributes, harmless(factors, unused), later));
  s.add(0, [&] { return times(onward, predecessors(conjugate(s.result()), axis)); });
  s.add(1, [&] { return onward; });
}

std::vector<Operand> recurrence_jvp(const JvpContext& s) {
  const Operand moved = times(s.tangent_or_zeros(0), predecessors(s.results[0], s.attributes.axis));
  return {apply(s.op, s.attributes, s.operands[0], map(Op::add, moved, s.tangent_or_zeros(1)))};
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

Type infer_recurrence(const Use& use) {
  use.require_operands(2);
  use.require_axis();
  use.require(use.operands[0].shape == use.operands[1].shape, "operands of one shape");
  return {use.require_dtype(kNumbers), use.operands[0].shape};
}

template <class T>
T next_term(T factor, T last, T added) {
  return Add{}(Multiply{}(factor, last), added);
}

template <class T>
std::complex<T> next_term(std::complex<T> factor, std::complex<T> last, std::complex<T> added) {
  return factor * last + added;
}

Array recurrence(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(result.dtype, result.shape);
  const AroundAxis around(result.shape, attributes.axis);
  const auto fill = [&]<class T>(T) {
    const T *a = operands[0].as<T>(), *b = operands[1].as<T>();
    T* y = output.as_mutable<T>();
    for (std::int64_t line = 0; line < around.lines(); ++line) {
      for (std::int64_t i = 0, at = around.line_start(line); i < around.size; ++i, at += around.inner)
        y[at] = i == 0 ? b[at] : next_term(a[at], y[at - around.inner], b[at]);
    }
  };
  if (is_complex(result.dtype)) {
    result.dtype == c64 ? fill(std::complex<float>()) : fill(std::complex<double>());
  } else {
    with_dtype_in<kNumbers>(result.dtype, fill);
  }
  return output;
}

const OpFamily kRecurrenceOps{
    {.name = "recurrence",
     .attributes = {.axis = true},
     .takes_complex = true,
     .type_rule = infer_recurrence,
     .size_rule = ir::sizes_of_operand,
     .evaluate = recurrence,
     .vjp = {Reads::both, autodiff::recurrence_vjp},
     .jvp = autodiff::recurrence_jvp,
     .batch = batching::along_next_axis},
};

}  // namespace
}  // namespace graph::kernels
