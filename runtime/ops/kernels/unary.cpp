// Elementwise functions of one operand.
#include <array>
#include <cmath>

#include "ops/kernels/elementwise.h"
#include "ops/kernels/scalar.h"

namespace graph::kernels {
namespace {

struct Abs {
  template <class T>
  T operator()(T x) const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::fabs(x);
    } else {
      return x > 0 ? x : Negate{}(x);
    }
  }
};

struct BitNot {
  bool operator()(bool x) const { return !x; }
  template <class T>
  T operator()(T x) const {
    return static_cast<T>(~x);
  }
};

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
    unary<Op::negate, kNumbers>("negate", Negate{}),
    unary<Op::abs, kNumbers>("abs", Abs{}),
    unary<Op::bit_not, kBits>("bit_not", BitNot{}),
    unary<Op::floor, kFloats>("floor", [](auto x) { return std::floor(x); }),
    unary<Op::ceil, kFloats>("ceil", [](auto x) { return std::ceil(x); }),
    unary<Op::round, kFloats>("round", [](auto x) { return std::round(x); }),
    unary<Op::sqrt, kFloats>("sqrt", [](auto x) { return std::sqrt(x); }),
    unary<Op::exp, kFloats>("exp", [](auto x) { return std::exp(x); }),
    unary<Op::log, kFloats>("log", [](auto x) { return std::log(x); }),
    unary<Op::log1p, kFloats>("log1p", [](auto x) { return std::log1p(x); }),
    unary<Op::sin, kFloats>("sin", [](auto x) { return std::sin(x); }),
    unary<Op::cos, kFloats>("cos", [](auto x) { return std::cos(x); }),
    unary<Op::tanh, kFloats>("tanh", [](auto x) { return std::tanh(x); }),
    unary<Op::erf, kFloats>("erf", [](auto x) { return std::erf(x); }),
    primitive<Op::cast, infer_cast>("cast", cast),
};

}  // namespace

std::span<const Primitive> unary_primitives() { return kPrimitives; }

}  // namespace graph::kernels
