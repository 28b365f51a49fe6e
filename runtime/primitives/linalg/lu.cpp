// The LU factorisation of [batch..., n, n] with partial pivoting, in LAPACK's form, and the determinant.
#include <algorithm>
#include <numeric>
#include <vector>

#include "primitives/batching.h"
#include "primitives/jvp.h"
#include "primitives/linalg/matrices.h"

namespace graph::autodiff {

using namespace ops;

std::vector<Operand> lu_of(Operand a) {
  static const Op kOp = ir::op_named("lu");
  return apply_several(kOp, {&a, 1});
}

Operand det_of(const Operand& a) {
  static const Op kOp = ir::op_named("det");
  return map(kOp, a);
}

Operand pivoted_rows(const Operand& pivots) {
  static const Op kOp = ir::op_named("pivoted_rows");
  return map(kOp, pivots);
}

Operand rows_in_order(const Operand& x, const Operand& rows) {
  return apply(Op::gather_along, {.axis = static_cast<int>(rank(x)) - 2}, x, broadcast(as_column(rows), shape(x)));
}

Operand unit_lower(const Operand& packed) {
  return select(up_to_diagonal(packed, -1), packed, cast(on_diagonal(packed), dtype(packed)));
}

namespace {

Operand below(const Operand& x) { return masked(up_to_diagonal(x, -1), x); }
Operand upper(const Operand& x) { return masked(from_diagonal(x), x); }

/// `l^-1 p da u^-1` is `l^-1 dl` below the diagonal, and `du u^-1` elsewhere.
std::vector<Operand> lu_jvp(const JvpContext& c) {
  const Operand l = unit_lower(c.results[0]), u = upper(c.results[0]);
  const Operand left = solved_lower(l, rows_in_order(c.tangents[0], pivoted_rows(c.results[1])));
  const Operand both = transposed(solved_lower(transposed(u), transposed(left)));
  return {map(Op::add, matrix_product(l, below(both)), matrix_product(upper(both), u)), Operand{}};
}

void lu_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] {
    const Operand l = unit_lower(s.result_at(0)), u = upper(s.result_at(0));
    const Operand both =
        select(from_diagonal(g), matrix_product(upper(g), transposed(u)), matrix_product(transposed(l), below(g)));
    const Operand pivoted = transposed(solved_upper(u, transposed(solved_upper(transposed(l), both))));
    const Operand places = along(Op::argsort, pivoted_rows(s.result_at(1)), static_cast<int>(rank(g)) - 2);
    return harmless(rows_in_order(pivoted, places), unused_matrices(g));
  });
}

Operand for_each_element(const Operand& of_matrices) { return as_column(as_column(of_matrices)); }

/// The derivative of the determinant, where the inverse exists.
Operand cofactors_by_inverse(const Operand& a, const Operand& det) {
  const Operand identity = broadcast(cast(on_diagonal(a), dtype(a)), shape(a));
  return product(for_each_element(det), transposed(solved(a, identity)));
}

/// The same for any matrix: each singular value gives way to the product of the others.
Operand cofactors_by_svd(const Operand& a) {
  const std::vector<Operand> parts = svd_of(a);
  const Operand &u = parts[0], &vh = parts[2];
  const Operand others = select(on_diagonal(u), like(a, 1), as_row(parts[1]));
  const Operand products = along(Op::reduce_prod, others, static_cast<int>(rank(a)) - 1);
  const Operand whole = matrix_product(product(u, as_row(products)), vh);
  const Operand reflects = map(Op::less, det_of(matrix_product(u, vh)), like(a, 0));
  return select(for_each_element(reflects), negated(whole), whole);
}

Operand is_invertible(const Operand& cofactors, const Operand& det) {
  return map(Op::bit_and, for_each_element(is_normal(det)), throughout(throughout(is_finite(cofactors), 1), 2));
}

void det_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] {
    const Operand a = s.operand(0), det = s.result(), usual = cofactors_by_inverse(a, det);
    const Operand holds = is_invertible(usual, det);
    const auto careful = [&] { return select(holds, usual, cofactors_by_svd(a)); };
    return times(for_each_element(g), s.choose(reduce_all(Op::reduce_min, holds), usual, careful));
  });
}

std::vector<Operand> det_jvp(const JvpContext& c) {
  Operand cofactors = cofactors_by_inverse(c.operands[0], c.results[0]);
  const Operand holds = is_invertible(cofactors, c.results[0]);
  if (!surely(reduce_all(Op::reduce_min, holds))) cofactors = select(holds, cofactors, cofactors_by_svd(c.operands[0]));
  const int rows = static_cast<int>(rank(cofactors)) - 2;
  return {along(Op::reduce_sum, along(Op::reduce_sum, times(c.tangents[0], cofactors), rows + 1), rows)};
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

Type infer_lu(const Use& use) {
  const Matrices a = require_square_matrices(use);
  const DType dtype = use.require_dtype(kFloats);
  return use.result == 0 ? Type{dtype, use.operands[0].shape} : Type{i64, detail::joined(a.batch, {a.rows})};
}

Dims lu_sizes(SizeUse& use) {
  return use.result == 0 ? use.operands[0] : detail::without_axis(use.operands[0], use.operands[0].size() - 1);
}

Type infer_det(const Use& use) {
  const Matrices a = require_square_matrices(use);
  return {use.require_dtype(kFloats), a.batch};
}

Dims det_sizes(SizeUse& use) { return MatrixSizes(use).batch; }

Type infer_pivoted_rows(const Use& use) {
  use.require_operands(1);
  use.require(use.operands[0].dtype == i64 && !use.operands[0].shape.empty(), "vectors of i64");
  return use.operands[0];
}

/// Pivots are clamped into range.
Array pivoted_rows(std::span<Array> operands, const Attributes& /*attributes*/, const Type& result) {
  Array output(i64, result.shape);
  const std::int64_t n = result.shape.back();
  for (std::int64_t first = 0; first < output.size(); first += n) {
    const std::int64_t* const pivots = operands[0].as<std::int64_t>() + first;
    std::int64_t* const rows = output.as_mutable<std::int64_t>() + first;
    std::iota(rows, rows + n, 0);
    for (std::int64_t i = 0; i < n; ++i) std::swap(rows[i], rows[std::clamp<std::int64_t>(pivots[i], 0, n - 1)]);
  }
  return output;
}

const OpFamily kLuOps{
    {.name = "lu",
     .results = 2,
     .type_rule = infer_lu,
     .size_rule = lu_sizes,
     .evaluate_all = all_factors<Factorisation::lu>,
     .vjp = {Reads::result, autodiff::lu_vjp},
     .jvp = autodiff::lu_jvp,
     .batch = batching::over_leading_axes},
    {.name = "pivoted_rows",
     .type_rule = infer_pivoted_rows,
     .size_rule = ir::sizes_of_operand,
     .evaluate = pivoted_rows,
     .vjp = kZeroGradient,
     .batch = batching::over_leading_axes},
    {.name = "det",
     .type_rule = infer_det,
     .size_rule = det_sizes,
     .evaluate = one_factor<Factorisation::det>,
     .vjp = {Reads::both, autodiff::det_vjp},
     .jvp = autodiff::det_jvp,
     .batch = batching::over_leading_axes},
};

}  // namespace
}  // namespace graph::kernels
