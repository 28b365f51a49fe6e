// What the families of primitives share. Each lists its ops with their type rule and eager kernel.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "core/shapes.h"
#include "ir/op.h"

namespace graph::kernels {

using detail::Array;
using ir::Attributes;
using ir::is_open;
using ir::Op;
using ir::Type;

/// A set of dtypes, by kind.
struct Domain {
  bool booleans, integers, floats;

  constexpr bool contains(DType dtype) const {
    if (dtype == boolean) return booleans;
    return is_floating(dtype) ? floats : integers;
  }
};

inline constexpr Domain kAnyDType{true, true, true}, kNumbers{false, true, true}, kFloats{false, false, true},
    kIntegers{false, true, false}, kBits{true, true, false};

/// One use of a primitive, as its type rule sees it. The `require` functions throw `Error`.
struct Use {
  Op op;
  std::span<const Type> operands;
  const Attributes& attributes;

  void require(bool condition, std::string_view expectation) const {
    if (!condition) reject(expectation);
  }
  [[noreturn]] void reject(std::string_view expectation) const;
  void require_operands(std::size_t count) const { require(operands.size() == count, "another number of operands"); }
  /// The dtype that the operands from `first` on share.
  DType require_dtype(Domain domain, std::size_t first = 0) const;
  /// The `axis` attribute, which the first operand has.
  std::size_t require_axis() const;
  /// Throws for a negative dimension or an absurd size.
  void require_valid(const Shape& shape) const;
  /// The shape that all operands broadcast to.
  Shape require_broadcast() const;
};

struct Lane;
using RowKernel = void (*)(void* output, const Lane* lanes, std::int64_t length, std::int64_t rows);

struct Primitive {
  Op op;
  ir::OpDef definition;
  RowKernel (*binary_kernel)(DType) = nullptr;  ///< Of an elementwise one with two operands.
};

/// Applies a rule to the operands other than sizes, and checks its result.
Type apply_rule(Type (*rule)(const Use&), Use use);

template <Op kOp, Type (*kRule)(const Use&)>
constexpr Primitive primitive(std::string_view name, decltype(ir::OpDef::evaluate) kernel,
                              RowKernel (*binary_kernel)(DType) = nullptr) {
  const auto infer = [](std::span<const Type> operands, const Attributes& attributes) {
    return apply_rule(kRule, {kOp, operands, attributes});
  };
  return {kOp, {name, infer, kernel}, binary_kernel};
}

/// Calls `visit(T{})` with the C++ type of `dtype`, and instantiates it only for those of the domain.
template <Domain kDomain, class Visitor>
void with_dtype_in(DType dtype, Visitor&& visit) {
  detail::with_dtype(dtype, [&]<class T>(T zero) {
    if constexpr (kDomain.contains(dtype_of<T>())) visit(zero);
  });
}

std::span<const Primitive> unary_primitives();
std::span<const Primitive> transcendental_primitives();
std::span<const Primitive> libm_primitives();
std::span<const Primitive> arithmetic_primitives();
std::span<const Primitive> logic_primitives();
std::span<const Primitive> layout_primitives();
std::span<const Primitive> indexing_primitives();
std::span<const Primitive> reduction_primitives();
std::span<const Primitive> scan_primitives();
std::span<const Primitive> linear_algebra_primitives();

}  // namespace graph::kernels
