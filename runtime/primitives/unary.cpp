// Elementwise functions of one operand.

#include "kernels/elementwise.h"
#include "kernels/scalar.h"
#include "primitives/jvp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

void negate_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return negated(g); });
}

/// It is 0 at 0.
void abs_vjp(VjpContext& s, Operand g) {
  const Operand x = s.operand(0), zero = like(g, 0);
  s.add(0, [&] { return select(map(Op::less, x, zero), negated(g), select(map(Op::less, zero, x), g, zero)); });
}

void sqrt_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return over(g, product(like(g, 2), s.result())); });
}

void cast_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return cast(g, s.type(0).dtype); });
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

template <class To>
struct Convert {
  template <class From>
  To operator()(From x) const {
    return convert<To>(x);
  }
};

Type infer_cast(const Use& use) {
  use.require_operands(1);
  use.require(!is_complex(use.operands[0].dtype) && !is_complex(use.attributes.dtype), "real numbers");
  return {use.attributes.dtype, use.operands[0].shape};
}

Type infer_bitcast(const Use& use) {
  use.require_operands(1);
  const DType from = use.operands[0].dtype, to = use.attributes.dtype;
  use.require(dtype_size(from) == dtype_size(to) && from != boolean && to != boolean, "numbers of the result's size");
  return {to, use.operands[0].shape};
}

Array bitcast(std::span<Array> operands, const Attributes& /*attributes*/, const Type& result) {
  return operands[0].reinterpreted(result.dtype);
}

Array cast(std::span<Array> operands, const Attributes& /*attributes*/, const Type& result) {
  if (operands[0].dtype() == result.dtype) return operands[0];
  const RowKernel kernel = detail::with_dtype(result.dtype, [&]<class To>(To) {
    return detail::with_dtype(operands[0].dtype(),
                              []<class From>(From) -> RowKernel { return unary_row<From, Convert<To>>; });
  });
  return map_rows(kernel, operands, result);
}

const OpFamily kUnaryOps{
    unary<kNumbers, Negate>({.op = Op::negate, .name = "negate", .vjp = {Reads::nothing, autodiff::negate_vjp}}),
    unary<kNumbers, Abs>({.op = Op::abs, .name = "abs", .vjp = {Reads::operands, autodiff::abs_vjp}}),
    unary<kBits, BitNot>({.op = Op::bit_not, .name = "bit_not", .vjp = kZeroGradient}),
    unary<kFloats, Floor>({.op = Op::floor, .name = "floor", .vjp = kZeroGradient}),
    unary<kFloats, Ceil>({.op = Op::ceil, .name = "ceil", .vjp = kZeroGradient}),
    unary<kFloats, Round>({.op = Op::round, .name = "round", .vjp = kZeroGradient}),
    unary<kFloats, Sqrt>({.op = Op::sqrt, .name = "sqrt", .cost = 4, .vjp = {Reads::result, autodiff::sqrt_vjp}}),
    {.op = Op::cast,
     .name = "cast",
     .kind = Kind::elementwise,
     .attributes = {.dtype = true},
     .takes_narrow_dtypes = true,
     .type_rule = infer_cast,
     .evaluate = cast,
     .vjp = {Reads::nothing, autodiff::cast_vjp},
     .jvp = autodiff::linear_jvp},
    {.op = Op::bitcast,
     .name = "bitcast",
     .kind = Kind::elementwise,
     .attributes = {.dtype = true},
     .takes_narrow_dtypes = true,
     .type_rule = infer_bitcast,
     .evaluate = bitcast,
     .vjp = kZeroGradient},
};

}  // namespace
}  // namespace graph::kernels
