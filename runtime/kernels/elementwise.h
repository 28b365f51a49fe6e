// Turns a function of single elements into an elementwise primitive.
#pragma once

#include <cstdint>

#include "kernels/domain.h"
#include "kernels/vectors.h"

namespace graph::kernels {

/// An operand's part in some rows of the result: in each, consecutive elements, or one that repeats.
struct Lane {
  const void* data;
  bool repeats;
  std::int64_t row_step;

  template <class T>
  const T* row(std::int64_t number) const {
    return static_cast<const T*>(data) + number * row_step;
  }
};

/// Broadcasts up to three operands, and has the kernel fill the rows of the result.
Array map_rows(RowKernel kernel, std::span<const Array> operands, const Type& result);
Array map_rows(RowKernel kernel, std::span<const Array* const> operands, DType dtype, const Shape& shape);

/// Calls `fill(out, row)` for each row.
template <class Result, class Fill>
void fill_rows(void* output, std::int64_t length, std::int64_t rows, const Fill& fill) {
  const auto all = [=](auto) {
    for (std::int64_t row = 0; row < rows; ++row) fill(static_cast<Result*>(output) + row * length, row);
  };
  with_wide_vectors<32>(all);
}

template <class T, class Function>
void unary_row(void* output, const Lane* lanes, std::int64_t length, std::int64_t rows) {
  using Result = decltype(Function{}(T{}));
  fill_rows<Result>(output, length, rows, [=](Result* __restrict out, std::int64_t row) GRAPH_IN_LOOP {
    const T* x = lanes[0].row<T>(row);
    GRAPH_OFTEN_SHORT
    for (std::int64_t i = 0; i < length; ++i) out[i] = Function{}(x[i]);
  });
}

template <class T, class Function>
void binary_row(void* output, const Lane* lanes, std::int64_t length, std::int64_t rows) {
  using Result = decltype(Function{}(T{}, T{}));
  if (length * rows == 1)
    return void(*static_cast<Result*>(output) = Function{}(*lanes[0].row<T>(0), *lanes[1].row<T>(0)));
  fill_rows<Result>(output, length, rows, [=](Result* __restrict out, std::int64_t row) GRAPH_IN_LOOP {
    const T *a = lanes[0].row<T>(row), *b = lanes[1].row<T>(row);
    if (lanes[1].repeats) {
      const T right = *b;
      GRAPH_OFTEN_SHORT
      for (std::int64_t i = 0; i < length; ++i) out[i] = Function{}(a[i], right);
    } else if (lanes[0].repeats) {
      const T left = *a;
      GRAPH_OFTEN_SHORT
      for (std::int64_t i = 0; i < length; ++i) out[i] = Function{}(left, b[i]);
    } else {
      GRAPH_OFTEN_SHORT
      for (std::int64_t i = 0; i < length; ++i) out[i] = Function{}(a[i], b[i]);
    }
  });
}

template <std::size_t kOperands, Domain kDomain>
Type infer_elementwise(const Use& use) {
  use.require_operands(kOperands);
  return {use.require_dtype(kDomain), use.require_broadcast()};
}

template <std::size_t kOperands, Domain kDomain, class Function>
RowKernel kernel_for(DType dtype) {
  RowKernel kernel = nullptr;
  with_dtype_in<kDomain>(dtype, [&]<class T>(T) {
    if constexpr (kOperands == 1) {
      kernel = unary_row<T, Function>;
    } else {
      kernel = binary_row<T, Function>;
    }
  });
  return kernel;
}

template <std::size_t kOperands, Domain kDomain, class Function>
Array evaluate_elementwise(std::span<Array> operands, const Attributes&, const Type& result) {
  return map_rows(kernel_for<kOperands, kDomain, Function>(operands[0].dtype()), operands, result);
}

/// Completes the record of an op that applies a function to each element. That is stateless, and returns the type that
/// it takes.
template <Domain kDomain, class Function>
constexpr OpDef unary(OpDef record) {
  record.kind = Kind::elementwise;
  record.type_rule = infer_elementwise<1, kDomain>;
  record.evaluate = evaluate_elementwise<1, kDomain, Function>;
  return record;
}

template <Domain kDomain, class Function>
constexpr OpDef binary(OpDef record) {
  record.kind = Kind::elementwise;
  record.type_rule = infer_elementwise<2, kDomain>;
  record.evaluate = evaluate_elementwise<2, kDomain, Function>;
  record.row_kernel = kernel_for<2, kDomain, Function>;
  return record;
}

}  // namespace graph::kernels
