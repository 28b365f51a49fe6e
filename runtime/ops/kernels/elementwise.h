// Turns a function of single elements into an elementwise primitive.
#pragma once

#include <cstdint>

#include "ops/kernels/primitive.h"

namespace graph::kernels {

/// An operand's part in one row of the result: consecutive elements, or one that repeats.
struct Lane {
  const void* data;
  bool repeats;

  template <class T>
  const T* as() const {
    return static_cast<const T*>(data);
  }
};

using RowKernel = void (*)(void* output, const Lane* lanes, std::int64_t length);

/// Broadcasts up to three operands, and has the kernel fill each row of the result.
Array map_rows(RowKernel kernel, std::span<const Array> operands, const Type& result);

template <class T, class Function>
void unary_row(void* output, const Lane* lanes, std::int64_t length) {
  auto* __restrict out = static_cast<decltype(Function{}(T{}))*>(output);
  const T* x = lanes[0].as<T>();
  for (std::int64_t i = 0; i < length; ++i) out[i] = Function{}(x[i]);
}

template <class T, class Function>
void binary_row(void* output, const Lane* lanes, std::int64_t length) {
  auto* __restrict out = static_cast<decltype(Function{}(T{}, T{}))*>(output);
  const T *a = lanes[0].as<T>(), *b = lanes[1].as<T>();
  if (lanes[1].repeats) {
    const T right = *b;
    for (std::int64_t i = 0; i < length; ++i) out[i] = Function{}(a[i], right);
  } else if (lanes[0].repeats) {
    const T left = *a;
    for (std::int64_t i = 0; i < length; ++i) out[i] = Function{}(left, b[i]);
  } else {
    for (std::int64_t i = 0; i < length; ++i) out[i] = Function{}(a[i], b[i]);
  }
}

template <std::size_t kOperands, Domain kDomain>
Type infer_elementwise(const Use& use) {
  use.require_operands(kOperands);
  return {use.require_dtype(kDomain), use.require_broadcast()};
}

template <std::size_t kOperands, Domain kDomain, class Function>
Array evaluate_elementwise(std::span<Array> operands, const Attributes&, const Type& result) {
  RowKernel kernel = nullptr;
  with_dtype_in<kDomain>(operands[0].dtype(), [&]<class T>(T) {
    if constexpr (kOperands == 1) {
      kernel = unary_row<T, Function>;
    } else {
      kernel = binary_row<T, Function>;
    }
  });
  return map_rows(kernel, operands, result);
}

/// The function is stateless, and returns the type that it takes.
template <Op kOp, Domain kDomain, class Function>
constexpr Primitive unary(std::string_view name, Function) {
  return primitive<kOp, infer_elementwise<1, kDomain>>(name, evaluate_elementwise<1, kDomain, Function>);
}

template <Op kOp, Domain kDomain, class Function>
constexpr Primitive binary(std::string_view name, Function) {
  return primitive<kOp, infer_elementwise<2, kDomain>>(name, evaluate_elementwise<2, kDomain, Function>);
}

}  // namespace graph::kernels
