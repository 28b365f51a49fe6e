#include "ops/direct.h"

#include "ops/kernels/elementwise.h"
#include "ops/kernels/scalar.h"

namespace graph::ops {
namespace {

using detail::Array;

/// Empty if an integer would change, since comparisons are exact.
Array converted(const Array& scalar, DType to) {
  return detail::with_dtype(scalar.dtype(), [&]<class From>(From) {
    return detail::with_dtype(to, [&]<class To>(To) {
      const From value = *scalar.as<From>();
      if constexpr (is_integer(dtype_of<From>()) && is_integer(dtype_of<To>())) {
        if (!std::in_range<To>(value)) return Array();
      }
      return Array::scalar(kernels::convert<To>(value));
    });
  });
}

bool is_nonzero_scalar(const Array& x) {
  return x.shape().empty() && detail::with_dtype(x.dtype(), [&]<class T>(T) { return *x.as<T>() != 0; });
}

}  // namespace

Operand directly(Op primitive, const Tensor& a, const Tensor& b) {
  const Operand &left = detail::raw_contents(a), &right = detail::raw_contents(b);
  if (!is_plainly_eager() || !left.array || !right.array) return {};
  const ElementType common = detail::promote({left.array.dtype(), left.weak}, {right.array.dtype(), right.weak});
  const kernels::RowKernel kernel = kernels::binary_kernel(primitive, common.dtype);
  const Shape& shape = (left.array.shape().empty() ? right : left).array.shape();
  if (kernel == nullptr || !(right.array.shape().empty() || right.array.shape() == shape)) return {};

  std::array operands{&left.array, &right.array};
  Array scalar;
  for (const Array*& operand : operands) {
    if (operand->dtype() == common.dtype) continue;
    if (!operand->shape().empty() || !(scalar = converted(*operand, common.dtype))) return {};
    operand = &scalar;
  }
  const bool divides = (primitive == Op::divide || primitive == Op::remainder) && is_integer(common.dtype);
  if (divides && !is_nonzero_scalar(*operands[1])) return {};
  const bool compares = primitive >= Op::equal;
  return {kernels::map_rows(kernel, operands, compares ? boolean : common.dtype, shape), nullptr,
          compares ? left.weak && right.weak : common.weak};
}

}  // namespace graph::ops
