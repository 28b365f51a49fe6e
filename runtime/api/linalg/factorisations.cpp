// The factorisations. A triangular one passes NaN and infinity on, and one that iterates throws for them.
#include "api/linalg/arguments.h"
#include "graph/linalg.hpp"
#include "operands/nan_check.h"

namespace graph {

using namespace ops;
using namespace autodiff;

namespace {

Operand read_square(const char* op, const Tensor& a) {
  const Operand given = as_square(op, read(a, op));
  require_real(op, given);
  return as_floating(given);
}

/// Orthonormal columns, with as many more as make the matrix square.
Operand completed(const Operand& basis) {
  static const Op kComplement = ir::op_named("complement");
  if (rows_of(basis) == columns_of(basis)) return basis;
  const Operand all = apply(Op::concat, {.axis = static_cast<int>(rank(basis)) - 1}, basis, map(kComplement, basis));
  return resize(all, detail::with_dimension(shape(basis), rank(basis) - 1, rows_of(basis)));
}

}  // namespace

Tensor cholesky(const Tensor& a) {
  if (is_split(a)) return by_case(cholesky, a);
  const Operand matrix = read_square("cholesky", a), factor = map(Op::cholesky, matrix);
  require(succeeded(factor, in_each_matrix(is_finite(matrix))), "cholesky: the matrix of shape ", shape(matrix),
          " is not positive definite");
  return result(factor, matrix.weak);
}

Tensor linalg::cholesky(const Tensor& a, bool upper) {
  return upper ? matrix_transpose(graph::cholesky(a)) : graph::cholesky(a);
}

linalg::TriedCholesky linalg::try_cholesky(const Tensor& a) {
  const NanCheckPause nan_is_its_answer;
  const Operand matrix = read_square("try_cholesky", a), factor = map(Op::cholesky, matrix);
  return {result(factor, matrix.weak), result(in_each_matrix(is_finite(factor)), false)};
}

std::pair<Tensor, Tensor> linalg::qr(const Tensor& a, std::string_view mode) {
  static const Op kQr = ir::op_named("qr");
  const Operand given = read_matrices("qr", a);
  if (mode != "reduced" && mode != "complete") raise("qr: the mode is \"reduced\" or \"complete\", not \"", mode, '"');
  Operand matrix = given;
  const std::vector<Operand> factors = apply_several(kQr, {&matrix, 1});
  if (mode == "reduced") return {result(factors[0], given.weak), result(factors[1], given.weak)};
  return {result(completed(factors[0]), given.weak), result(resize(factors[1], shape(given)), given.weak)};
}

linalg::LuFactors linalg::lu_factor(const Tensor& a) {
  const Operand matrix = read_square("lu_factor", a);
  const std::vector<Operand> factors = lu_of(matrix);
  require_regular("lu_factor", factors[0], shape(matrix));
  return {result(factors[0], matrix.weak), result(factors[1], false)};
}

linalg::Eigh linalg::eigh(const Tensor& a) {
  const Operand matrix = read_square("eigh", a);
  const std::vector<Operand> parts = eigh_of(matrix);
  require_converged("eigh", parts[0], shape(matrix));
  return {result(parts[0], matrix.weak), result(parts[1], matrix.weak)};
}

Tensor linalg::eigvalsh(const Tensor& a) {
  static const Op kEigvalsh = ir::op_named("eigvalsh");
  const Operand matrix = read_square("eigvalsh", a), values = map(kEigvalsh, matrix);
  require_converged("eigvalsh", values, shape(matrix));
  return result(values, matrix.weak);
}

linalg::Svd linalg::svd(const Tensor& a, bool full_matrices) {
  const Operand matrix = read_matrices("svd", a);
  const std::vector<Operand> parts = svd_of(matrix);
  require_converged("svd", parts[1], shape(matrix));
  const Operand u = full_matrices ? completed(parts[0]) : parts[0];
  const bool widens = full_matrices && rows_of(parts[2]) != columns_of(parts[2]);
  const Operand vh = widens ? transposed(completed(transposed(parts[2]))) : parts[2];
  return {result(u, matrix.weak), result(parts[1], matrix.weak), result(vh, matrix.weak)};
}

Tensor linalg::svdvals(const Tensor& a) {
  const Operand matrix = read_matrices("svdvals", a);
  return result(singular_values("svdvals", matrix), matrix.weak);
}

Tensor linalg::det(const Tensor& a) {
  const Operand matrix = read_square("det", a);
  return result(det_of(matrix), matrix.weak);
}

linalg::SignedLog linalg::slogdet(const Tensor& a) {
  const Operand matrix = read_square("slogdet", a);
  const std::vector<Operand> factors = lu_of(cast(matrix, detail::computed_as(dtype(matrix))));
  const Operand pivots = diagonal_of(factors[0]);
  const Operand stays = map(Op::equal, factors[1], iota(rows_of(matrix), i64));
  const Operand signs = product(read(sign(result(pivots, false))), select(stays, like(pivots, 1), like(pivots, -1)));
  const auto over_pivots = [&](Op reduction, const Operand& x) {
    return along(reduction, x, static_cast<int>(rank(x)) - 1);
  };
  const auto finished = [&](const Operand& x) { return result(cast(x, dtype(matrix)), matrix.weak); };
  // The sign of a singular matrix is 0, and never -0.
  const Operand whole = over_pivots(Op::reduce_prod, signs);
  return {finished(select(is_zero(whole), like(whole, 0), whole)),
          finished(over_pivots(Op::reduce_sum, map(Op::log, map(Op::abs, pivots))))};
}

}  // namespace graph
