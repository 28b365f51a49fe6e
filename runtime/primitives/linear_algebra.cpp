// Batched products and factorisations.
#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "kernels/dense.h"
#include "kernels/domain.h"
#include "kernels/product.h"
#include "kernels/scalar.h"
#include "kernels/strided.h"
#include "primitives/batching.h"
#include "primitives/jvp.h"
#include "primitives/linalg/matrices.h"

namespace graph::autodiff {
namespace {

using namespace ops;

void matmul_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return left_cotangent(s, g, s.operand(1)); });
  s.add(1, [&] { return right_cotangent(s, g, s.operand(0)); });
}

void solve_vjp(VjpContext& s, Operand g) {
  const Operand unused = unused_matrices(g);
  Operand by_sides = harmless(solved(transposed(s.operand(0)), g), unused);
  s.add(0, [&] { return harmless(map(Op::negate, matrix_product(by_sides, transposed(s.result()))), unused); });
  s.add(1, [&] { return by_sides; });
}

/// Only the lower triangle is read, so only that has a cotangent.
void cholesky_vjp(VjpContext& s, Operand g) {
  const Operand upper = transposed(s.result());
  const Operand whole = solved(upper, transposed(solved(upper, lower_half(matrix_product(upper, g)))));
  s.add(0, [&] { return harmless(folded_down(whole), unused_matrices(g)); });
}

std::vector<Operand> solve_jvp(const JvpContext& c) {
  Operand sides = c.tangent_or_zeros(1);
  if (!is_absent(c.tangents[0])) sides = map(Op::subtract, sides, matrix_product(c.tangents[0], c.results[0]));
  return {solved(c.operands[0], sides)};
}

std::vector<Operand> cholesky_jvp(const JvpContext& c) {
  const Operand &lower = c.results[0], whole = mirrored(c.tangents[0]);
  return {matrix_product(lower, lower_half(solved(lower, transposed(solved(lower, whole)))))};
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::batching {
namespace {

using namespace ops;

/// Every row of every matrix of `rows`, times the one matrix.
Operand as_one_product(const Operand& rows, const Operand& matrix) {
  const Dims all = shape(rows), sides = detail::dimensions(shape(matrix), rank(matrix) - 2, rank(matrix));
  const Dims front = detail::dimensions(all, 0, all.size() - 1);
  return reshape(apply(Op::matmul, {}, reshape(rows, {count(front), all.back()}), reshape(matrix, sides)),
                 detail::joined(front, {sides.back()}));
}

/// With a matrix that the items share, their products are one.
std::vector<Operand> batch_matmul(const BatchContext& context) {
  const auto is_one_matrix = [&](std::size_t position) {
    const Dims own = context.item_shape(position);
    return !context.is_batched[position] && detail::has_one_element(detail::dimensions(own, 0, own.size() - 2));
  };
  const auto turned = [](const Operand& x) { return move_axis(x, rank(x) - 1, rank(x) - 2); };
  const Operand &a = context.operands[0], &b = context.operands[1];
  if (is_one_matrix(1)) return {as_one_product(a, b)};
  if (is_one_matrix(0)) return {turned(as_one_product(turned(b), turned(a)))};
  return {apply(Op::matmul, {}, context.is_batched[0] ? a : insert_axis(a, 0),
                context.is_batched[1] ? b : insert_axis(b, 0))};
}

}  // namespace
}  // namespace graph::batching

namespace graph::kernels {
namespace {

Type infer_matmul(const Use& use) {
  use.require_operands(2);
  const Matrices a = require_matrices(use, 0), b = require_matrices(use, 1);
  use.require(a.columns == b.rows, "inner dimensions that agree");
  const std::optional<Shape> batch = detail::broadcast_shapes(a.batch, b.batch);
  if (!batch) use.reject("batches that broadcast");
  return {use.require_dtype(kNumbers), detail::joined(*batch, {a.rows, b.columns})};
}

Dims matmul_sizes(SizeUse& use) {
  const Dims &a = use.operands[0], &b = use.operands[1];
  const std::size_t rows = a.size() - 2;
  use.meet(a.back(), b[rows]);
  const Dims batch = use.broadcast(detail::dimensions(a, 0, rows), detail::dimensions(b, 0, rows));
  return detail::joined(batch, {a[rows], b.back()});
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

Array solve(std::span<Array> operands, const Attributes&, const Type& result) {
  const Matrices a(operands[0].shape()), b(result.shape);
  return map_matrices(result, [&]<class T>(T* out, std::int64_t index) {
    return Dense<T>::solve(operands[0].as<T>() + index * a.each(), operands[1].as<T>() + index * b.each(), out, b.rows,
                           b.columns);
  });
}

Type infer_cholesky(const Use& use) {
  require_square_matrices(use);
  return {use.require_dtype(kFloats), use.operands[0].shape};
}

Array cholesky(std::span<Array> operands, const Attributes&, const Type& result) {
  const Matrices a(result.shape);
  return map_matrices(result, [&]<class T>(T* out, std::int64_t index) {
    return Dense<T>::cholesky(operands[0].as<T>() + index * a.each(), out, a.rows);
  });
}

const OpFamily kLinearAlgebraOps{
    {.op = Op::matmul,
     .name = "matmul",
     .kind = Kind::whole_tensor,
     .type_rule = infer_matmul,
     .size_rule = matmul_sizes,
     .evaluate = matmul,
     .vjp = {Reads::operands, autodiff::matmul_vjp},
     .jvp = autodiff::bilinear_jvp,
     .batch = batching::batch_matmul},
    {.op = Op::solve,
     .name = "solve",
     .kind = Kind::whole_tensor,
     .type_rule = infer_solve,
     .size_rule = solve_sizes,
     .evaluate = solve,
     .vjp = {Reads::both, autodiff::solve_vjp},
     .jvp = autodiff::solve_jvp,
     .batch = batching::over_leading_axes},
    {.op = Op::cholesky,
     .name = "cholesky",
     .kind = Kind::whole_tensor,
     .type_rule = infer_cholesky,
     .size_rule = ir::sizes_of_operand,
     .evaluate = cholesky,
     .vjp = {Reads::result, autodiff::cholesky_vjp},
     .jvp = autodiff::cholesky_jvp,
     .batch = batching::over_leading_axes},
};

}  // namespace
}  // namespace graph::kernels
