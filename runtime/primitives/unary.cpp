// Elementwise functions of one operand.
#include <array>

#include "kernels/elementwise.h"
#include "kernels/scalar.h"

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
  return {use.attributes.dtype, use.operands[0].shape};
}

Array cast(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  if (operands[0].dtype() == result.dtype) return operands[0];
  return detail::with_dtype(result.dtype, [&]<class To>(To) {
    return evaluate_elementwise<1, kAnyDType, Convert<To>>(operands, attributes, result);
  });
}

constexpr std::array kPrimitives{
    unary<Op::negate, kNumbers>("negate", Negate{}), unary<Op::abs, kNumbers>("abs", Abs{}),
    unary<Op::bit_not, kBits>("bit_not", BitNot{}),  unary<Op::floor, kFloats>("floor", Floor{}),
    unary<Op::ceil, kFloats>("ceil", Ceil{}),        unary<Op::round, kFloats>("round", Round{}),
    unary<Op::sqrt, kFloats>("sqrt", Sqrt{}),        primitive<Op::cast, infer_cast>("cast", cast),
};

}  // namespace

std::span<const Primitive> unary_primitives() { return kPrimitives; }

}  // namespace graph::kernels
