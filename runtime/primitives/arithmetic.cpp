// Elementwise arithmetic on two operands.
#include <array>

#include "kernels/elementwise.h"
#include "kernels/scalar.h"

namespace graph::kernels {
namespace {

constexpr std::array kPrimitives{
    binary<Op::add, kNumbers>("add", Add{}),
    binary<Op::subtract, kNumbers>("subtract", Subtract{}),
    binary<Op::multiply, kNumbers>("multiply", Multiply{}),
    binary<Op::divide, kNumbers>("divide", Divide{}),
    binary<Op::remainder, kNumbers>("remainder", Remainder{}),
    binary<Op::power, kNumbers>("power", Power{}),
    binary<Op::minimum, kAnyDType>("minimum", Minimum{}),
    binary<Op::maximum, kAnyDType>("maximum", Maximum{}),
};

}  // namespace

std::span<const Primitive> arithmetic_primitives() { return kPrimitives; }

}  // namespace graph::kernels
