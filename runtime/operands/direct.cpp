#include "operands/direct.h"

#include "kernels/elementwise.h"
#include "kernels/scalar.h"
#include "operands/nan_check.h"

namespace graph::ops {
namespace {

using detail::Array;

/// Empty if an integer would change, since comparisons are exact.
Array converted(const Array& scalar, DType to) {
  return detail::with_dtype(scalar.dtype(), [&]<class From>(From) {
    return detail::with_dtype(to, [&]<class To>(To) {
      const From value = *scalar.as<From>();
      if constexpr (is_integer(dtype_of<From>()) && is_integer(dtype_of<To>())) {
        if (std::cmp_not_equal(+static_cast<To>(value), +value)) return Array();
      }
      return Array::scalar(kernels::convert<To>(value));
    });
  });
}

bool is_nonzero_scalar(const Array& x) {
  return x.shape().empty() && detail::with_dtype(x.dtype(), [&]<class T>(T) { return *x.as<T>() != 0; });
}

/// Too few to share among threads.
constexpr std::int64_t kFewElements = 1024;

Array map_few(kernels::RowKernel kernel, const Array& a, const Array& b, DType dtype, const Shape& shape) {
  Array result(dtype, shape);
  const std::array<kernels::Lane, 2> lanes{{{a.address(), a.shape().empty(), 0}, {b.address(), b.shape().empty(), 0}}};
  kernel(const_cast<void*>(result.address()), lanes.data(), shape.elements(), 1);
  return result;
}

}  // namespace

Operand directly(Op primitive, const Tensor& a, const Tensor& b) {
  const Operand &left = detail::raw_contents(a), &right = detail::raw_contents(b);
  if (!is_plainly_eager() || checks_nan() || !left.array || !right.array) return {};
  const ElementType common = detail::promote({left.array.dtype(), left.weak}, {right.array.dtype(), right.weak});
  if (is_complex(common.dtype)) return {};
  const ir::OpDef& definition = ir::definition(primitive);
  const kernels::RowKernel kernel = definition.row_kernel(common.dtype);
  const Shape& shape = (left.array.shape().empty() ? right : left).array.shape();
  if (kernel == nullptr || !(right.array.shape().empty() || right.array.shape() == shape)) return {};

  std::array operands{&left.array, &right.array};
  Array scalar;
  for (const Array*& operand : operands) {
    if (operand->dtype() == common.dtype) continue;
    if (!operand->shape().empty()) return {};
    scalar = converted(*operand, common.dtype);
    if (!scalar) return {};
    operand = &scalar;
  }
  const bool divides = (primitive == Op::divide || primitive == Op::remainder) && is_integer(common.dtype);
  if (divides && !is_nonzero_scalar(*operands[1])) return {};
  const bool compares = definition.compares;
  const DType dtype = compares ? boolean : common.dtype;
  const bool weak = compares ? left.weak && right.weak : common.weak;
  if (shape.elements() > kFewElements) return {kernels::map_rows(kernel, operands, dtype, shape), nullptr, weak};
  return {map_few(kernel, *operands[0], *operands[1], dtype, shape), nullptr, weak};
}

}  // namespace graph::ops
