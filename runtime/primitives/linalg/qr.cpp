// The reduced QR factorisation of [batch..., m, n]: Q of [batch..., m, k] and R of [batch..., k, n], where k is the
// smaller of m and n. `complement` gives the m - k columns that a complete Q has besides.
#include <vector>

#include "primitives/batching.h"
#include "primitives/jvp.h"
#include "primitives/linalg/matrices.h"

namespace graph::autodiff {
namespace {

using namespace ops;

Operand columns(const Operand& x, Dim first, Dim count) {
  std::vector<Operand> operands{x};
  operands.resize(rank(x), value_of(0));
  operands.push_back(value_of(first));
  return apply_shaped(Op::slice, operands, detail::with_dimension(shape(x), rank(x) - 1, count));
}

/// Where R is square: `(gq + q sym(r gr' - gq' q)) r'^-1`, and `sym` mirrors the lower triangle.
Operand by_square_part(const Operand& q, const Operand& r, const Operand& gq, const Operand& gr) {
  const Operand m = map(Op::subtract, matrix_product(r, transposed(gr)), matrix_product(transposed(gq), q));
  return transposed(solved_upper(r, transposed(map(Op::add, gq, matrix_product(q, mirrored(m))))));
}

/// It exists where the first k columns are independent.
void qr_vjp(VjpContext& s, Operand gq) {
  const Operand q = s.result_at(0), r = s.result_at(1), gr = s.further_cotangents.front();
  const Dim k = columns_of(q), rest = combined(Op::subtract, columns_of(r), k);
  const Operand unused = map(Op::bit_and, unused_matrices(gq), unused_matrices(gr));
  s.add(0, [&] {
    if (rest == 0) return harmless(by_square_part(q, r, gq, gr), unused);
    // The further columns of R are those of the operand, times Q'.
    const Operand of_rest = columns(gr, k, rest);
    const Operand whole_gq = map(Op::add, gq, matrix_product(columns(s.operand(0), k, rest), transposed(of_rest)));
    const Operand front = by_square_part(q, columns(r, 0, k), whole_gq, columns(gr, 0, k));
    return harmless(apply(Op::concat, {.axis = static_cast<int>(rank(r)) - 1}, front, matrix_product(q, of_rest)),
                    unused);
  });
}

/// `q' dq` is antisymmetric and `dr` is upper triangular, which splits `q' da r^-1` of the first k columns between
/// them.
std::vector<Operand> qr_jvp(const JvpContext& c) {
  const Operand &q = c.results[0], &r = c.results[1], &da = c.tangents[0];
  const Dim k = columns_of(q);
  const Operand scaled = transposed(solved_lower(transposed(columns(r, 0, k)), transposed(columns(da, 0, k))));
  const Operand mixed = matrix_product(transposed(q), scaled);
  const Operand below = masked(up_to_diagonal(mixed, -1), mixed), turn = map(Op::subtract, below, transposed(below));
  return {map(Op::add, scaled, matrix_product(q, map(Op::subtract, turn, mixed))),
          map(Op::subtract, matrix_product(transposed(q), da), matrix_product(turn, r))};
}

// Any basis of the complement would do. These rules move it only as far as it must to stay orthogonal to the operand.
void complement_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] {
    return harmless(negated(matrix_product(s.result(), matrix_product(transposed(g), s.operand(0)))),
                    unused_matrices(g));
  });
}

std::vector<Operand> complement_jvp(const JvpContext& c) {
  return {negated(matrix_product(c.operands[0], matrix_product(transposed(c.tangents[0]), c.results[0])))};
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

Type infer_qr(const Use& use) {
  use.require_operands(1);
  const Matrices a = require_matrices(use, 0);
  return {use.require_dtype(kFloats),
          detail::joined(a.batch, use.result == 0 ? Shape{a.rows, a.least()} : Shape{a.least(), a.columns})};
}

Dims qr_sizes(SizeUse& use) {
  const MatrixSizes a(use);
  return detail::joined(a.batch, use.result == 0 ? Dims{a.rows, a.least} : Dims{a.least, a.columns});
}

Type infer_complement(const Use& use) {
  use.require_operands(1);
  const Matrices q = require_matrices(use, 0);
  const bool is_fixed = !is_open(q.least());
  use.require(!is_fixed || q.columns <= q.rows, "no more columns than rows");
  return {use.require_dtype(kFloats), detail::joined(q.batch, {q.rows, is_fixed ? q.rows - q.columns : ir::kOpen})};
}

const OpFamily kQrOps{
    {.name = "qr",
     .results = 2,
     .type_rule = infer_qr,
     .size_rule = qr_sizes,
     .evaluate_all = all_factors<Factorisation::qr>,
     .vjp = {Reads::both, autodiff::qr_vjp},
     .jvp = autodiff::qr_jvp,
     .batch = batching::over_leading_axes},
    {.name = "complement",
     .type_rule = infer_complement,
     .evaluate = one_factor<Factorisation::complement>,
     .vjp = {Reads::both, autodiff::complement_vjp},
     .jvp = autodiff::complement_jvp,
     .batch = batching::over_leading_axes},
};

}  // namespace
}  // namespace graph::kernels
