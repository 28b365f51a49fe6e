#include "api/linalg/arguments.h"

#include <limits>

namespace graph::ops {

using autodiff::columns_of;
using autodiff::rows_of;
using detail::dimensions;
using detail::joined;

Operand as_matrices(const char* op, const Operand& a) {
  if (rank(a) < 2) raise(op, ": needs a matrix, but got shape ", shape(a));
  return a;
}

Operand as_square(const char* op, const Operand& a) {
  require_sizes(rank(a) < 2 ? constant(false, boolean) : are_equal(rows_of(a), columns_of(a)), op,
                ": needs a square matrix, but got shape ", shape(a));
  const Dim side = is_open(columns_of(a)) ? rows_of(a) : columns_of(a);
  return conformed(a, joined(batch_of(shape(a)), {side, side}));
}

Operand read_matrices(const char* op, const Tensor& a) {
  const Operand given = as_matrices(op, read(a, op));
  require_real(op, given);
  return as_floating(given);
}

Operand in_each_matrix(const Operand& truths) {
  const Dims batch = batch_of(shape(truths));
  const Dim each = count(dimensions(shape(truths), batch.size(), rank(truths)));
  return along(Op::reduce_min, reshape(truths, joined(batch, {each})), static_cast<int>(batch.size()));
}

Operand succeeded(const Operand& output, const Operand& inputs_are_finite) {
  if (has_no_elements(shape(output))) return constant(true, boolean);
  const Operand failed = map(Op::bit_and, in_each_matrix(map(Op::not_equal, output, output)), inputs_are_finite);
  return either(is_empty(shape(output)), map(Op::bit_not, reduce_all(Op::reduce_max, failed)));
}

void require_regular(const char* op, const Operand& factor, const Dims& shape) {
  const Operand is_pivot = map(Op::not_equal, autodiff::diagonal_of(factor), constant(0, dtype(factor)));
  require(reduce_all(Op::reduce_min, is_pivot), op, ": the matrix of shape ", shape, " is singular");
}

void require_converged(const char* op, const Operand& output, const Dims& shape) {
  require(reduce_all(Op::reduce_min, map(Op::equal, output, output)), op, ": the matrix of shape ", shape,
          " holds NaN or infinity, or its factorisation does not converge");
}

Operand singular_values(const char* op, const Operand& matrices) {
  static const Op kSvdvals = ir::op_named("svdvals");
  Operand values = map(kSvdvals, matrices);
  require_converged(op, values, shape(matrices));
  return values;
}

Operand tolerances(const char* op, const Operand& matrices, const Tensor* given) {
  const DType wide = detail::computed_as(dtype(matrices));
  const Dims batch = batch_of(shape(matrices));
  if (given != nullptr) {
    const Operand each = read(*given, op);
    require_real(op, each);
    require_sizes(can_broadcast(shape(each), batch), op, ": tolerances of shape ", shape(each),
                  " do not fit matrices of shape ", shape(matrices));
    return spread(cast(each, wide), batch);
  }
  const double epsilon = wide == f32 ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  const Operand longer = value_of(combined(Op::maximum, rows_of(matrices), columns_of(matrices)), wide);
  return broadcast(beside(map(Op::multiply, longer, constant(epsilon, wide)), matrices), batch);
}

System::System(const char* op, const Operand& a, const Operand& b)
    : type(floating_type(common_type(a, b))), is_for_vector(rank(b) == 1) {
  const Operand right = is_for_vector ? insert_axis(b, 1) : b;
  const Broadcast batch(batch_of(shape(a)), batch_of(shape(b)));
  require_sizes(both(rank(b) > 0 ? are_equal(rows_of(right), rows_of(a)) : constant(false, boolean), batch.fits), op,
                ": a right-hand side of shape ", shape(b), " does not fit a matrix of shape ", shape(a));
  const Dim rows = is_open(rows_of(right)) ? rows_of(a) : rows_of(right);
  const auto batched = [&](const Operand& x) {
    const Dims each{rows, columns_of(x)};
    const Operand own =
        conformed(cast(cast(x, type.dtype), detail::computed_as(type.dtype)), joined(batch_of(shape(x)), each));
    return spread(own, joined(batch.shape, dimensions(shape(own), rank(x) - 2, rank(x))));
  };
  matrices = batched(a);
  sides = batched(right);
}

Tensor System::finish(const Operand& solution) const {
  const Dims wanted = is_for_vector ? detail::without_axis(shape(solution), rank(solution) - 1) : shape(solution);
  return result(cast(reshape(solution, wanted), type.dtype), type.weak);
}

Operand checked_solution(const char* op, const Operand& matrices, const Operand& sides, const Dims& given_shape) {
  Operand solution = autodiff::solved(matrices, sides);
  require(succeeded(solution, map(Op::bit_and, in_each_matrix(is_finite(matrices)), in_each_matrix(is_finite(sides)))),
          op, ": the matrix of shape ", given_shape, " is singular");
  return solution;
}

}  // namespace graph::ops
