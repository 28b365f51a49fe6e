// Batched products and factorisations.
#include <algorithm>
#include <array>
#include <limits>

#include "kernels/dense.h"
#include "kernels/product.h"
#include "kernels/scalar.h"
#include "kernels/strided.h"
#include "primitives/primitive.h"

namespace graph::kernels {
namespace {

/// A shape of at least two dimensions, as a batch of matrices.
struct Matrices {
  explicit Matrices(const Shape& shape)
      : batch(detail::dimensions(shape, 0, shape.size() - 2)), rows(shape[shape.size() - 2]), columns(shape.back()) {}

  std::int64_t each() const { return rows * columns; }

  Shape batch;
  std::int64_t rows, columns;
};

Matrices require_matrices(const Use& use, std::size_t operand) {
  const Shape& shape = use.operands[operand].shape;
  use.require(shape.size() >= 2 && shape.size() == use.operands[0].shape.size(), "matrices of one rank");
  return Matrices(shape);
}

Type infer_matmul(const Use& use) {
  use.require_operands(2);
  const Matrices a = require_matrices(use, 0), b = require_matrices(use, 1);
  use.require(a.columns == b.rows, "inner dimensions that agree");
  const std::optional<Shape> batch = detail::broadcast_shapes(a.batch, b.batch);
  if (!batch) use.reject("batches that broadcast");
  return {use.require_dtype(kNumbers), detail::joined(*batch, {a.rows, b.columns})};
}

template <class T>
void multiply(const T* a, const T* b, T* out, std::int64_t m, std::int64_t k, std::int64_t n) {
  if constexpr (std::is_floating_point_v<T>) {
    multiply_matrices(a, b, out, m, k, n);
  } else {
    std::fill_n(out, m * n, T{0});
    for (std::int64_t row = 0; row < m; ++row, out += n) {
      for (std::int64_t inner = 0; inner < k; ++inner) {
        const T factor = a[row * k + inner];
        for (std::int64_t i = 0; i < n; ++i) out[i] = Add{}(out[i], Multiply{}(factor, b[inner * n + i]));
      }
    }
  }
}

Array matmul(std::span<Array> operands, const Attributes&, const Type& result) {
  if (operands[0].size() == 0 || operands[1].size() == 0) return zeroed_array(result.dtype, result.shape);
  Array output(result.dtype, result.shape);
  const Matrices a(operands[0].shape()), b(operands[1].shape()), product(result.shape);
  const std::size_t rank = product.batch.size();
  RowWalk walk(product.batch, std::array{broadcast_strides(a.batch, rank), broadcast_strides(b.batch, rank)});
  with_dtype_in<kNumbers>(result.dtype, [&]<class T>(T) {
    T* out = output.as_mutable<T>();
    for (; !walk.done(); walk.next()) {
      for (std::int64_t i = 0; i < walk.length(); ++i, out += product.each()) {
        multiply(operands[0].as<T>() + (walk.offset(0) + i * walk.step(0)) * a.each(),
                 operands[1].as<T>() + (walk.offset(1) + i * walk.step(1)) * b.each(), out, a.rows, a.columns,
                 b.columns);
      }
    }
  });
  return output;
}

/// Has `compute(out, index in the batch)` fill each matrix of the result. Where it returns false, NaN does.
template <class Compute>
Array map_matrices(const Type& result, Compute compute) {
  Array output(result.dtype, result.shape);
  const std::int64_t each = Matrices(result.shape).each();
  with_dtype_in<kFloats>(result.dtype, [&]<class T>(T) {
    for (std::int64_t index = 0; index * each < output.size(); ++index) {
      T* out = output.as_mutable<T>() + index * each;
      if (!compute(out, index)) std::fill_n(out, each, std::numeric_limits<T>::quiet_NaN());
    }
  });
  return output;
}

Type infer_solve(const Use& use) {
  use.require_operands(2);
  const Matrices a = require_matrices(use, 0), b = require_matrices(use, 1);
  use.require(a.rows == a.columns && a.rows == b.rows && a.batch == b.batch,
              "square matrices, and right-hand sides with as many rows");
  return {use.require_dtype(kFloats), use.operands[1].shape};
}

Array solve(std::span<Array> operands, const Attributes&, const Type& result) {
  const Matrices a(operands[0].shape()), b(result.shape);
  return map_matrices(result, [&]<class T>(T* out, std::int64_t index) {
    return Dense<T>::solve(operands[0].as<T>() + index * a.each(), operands[1].as<T>() + index * b.each(), out, b.rows,
                           b.columns);
  });
}

Type infer_cholesky(const Use& use) {
  use.require_operands(1);
  const Matrices a = require_matrices(use, 0);
  use.require(a.rows == a.columns, "square matrices");
  return {use.require_dtype(kFloats), use.operands[0].shape};
}

Array cholesky(std::span<Array> operands, const Attributes&, const Type& result) {
  const Matrices a(result.shape);
  return map_matrices(result, [&]<class T>(T* out, std::int64_t index) {
    return Dense<T>::cholesky(operands[0].as<T>() + index * a.each(), out, a.rows);
  });
}

constexpr std::array kPrimitives{
    primitive<Op::matmul, infer_matmul>("matmul", matmul),
    primitive<Op::solve, infer_solve>("solve", solve),
    primitive<Op::cholesky, infer_cholesky>("cholesky", cholesky),
};

}  // namespace

std::span<const Primitive> linear_algebra_primitives() { return kPrimitives; }

}  // namespace graph::kernels
