// The eigenvalues [batch..., n] and eigenvectors [batch..., n, n] of symmetric matrices, from their lower triangles.
#include <vector>

#include "primitives/batching.h"
#include "primitives/jvp.h"
#include "primitives/linalg/matrices.h"

namespace graph::autodiff {

using namespace ops;

std::vector<Operand> eigh_of(Operand a) {
  static const Op kOp = ir::op_named("eigh");
  return apply_several(kOp, {&a, 1});
}

namespace {

/// Divides each element by its column's eigenvalue minus its row's, but leaves the diagonal.
Operand over_gaps(const Operand& x, const Operand& values) {
  return map(Op::divide, x, select(on_diagonal(x), like(x, 1), map(Op::subtract, as_row(values), as_column(values))));
}

Operand in_eigenbasis(const Operand& da, const Operand& vectors) {
  return matrix_product(transposed(vectors), matrix_product(mirrored(da), vectors));
}

/// Equal eigenvalues leave their vectors without a derivative, which does no harm if neither is used.
void eigh_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] {
    const Operand vectors = s.result_at(1), of_vectors = s.further_cotangents.front();
    const Operand unused = unused_columns(of_vectors);
    const Operand turns = harmless(over_gaps(matrix_product(transposed(vectors), of_vectors), s.result_at(0)),
                                   map(Op::bit_and, unused, transposed(unused)));
    const Operand inner = select(on_diagonal(turns), as_row(g), turns);
    return harmless(folded_down(matrix_product(vectors, matrix_product(inner, transposed(vectors)))),
                    map(Op::bit_and, throughout(unused, 1), unused_matrices(as_row(g))));
  });
}

std::vector<Operand> eigh_jvp(const JvpContext& c) {
  const Operand inner = in_eigenbasis(c.tangents[0], c.results[1]);
  const Operand turns = select(on_diagonal(inner), like(inner, 0), over_gaps(inner, c.results[0]));
  return {diagonal_of(inner), matrix_product(c.results[1], turns)};
}

void eigvalsh_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] {
    const Operand vectors = eigh_of(s.operand(0))[1];
    return harmless(folded_down(matrix_product(product(vectors, as_row(g)), transposed(vectors))),
                    unused_matrices(as_row(g)));
  });
}

std::vector<Operand> eigvalsh_jvp(const JvpContext& c) {
  return {diagonal_of(in_eigenbasis(c.tangents[0], eigh_of(c.operands[0])[1]))};
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

Type infer_eigh(const Use& use) {
  const Matrices a = require_square_matrices(use);
  return {use.require_dtype(kFloats), use.result == 0 ? detail::joined(a.batch, {a.rows}) : use.operands[0].shape};
}

Dims eigh_sizes(SizeUse& use) {
  return use.result == 0 ? detail::without_axis(use.operands[0], use.operands[0].size() - 1) : use.operands[0];
}

const OpFamily kEighOps{
    {.name = "eigh",
     .results = 2,
     .type_rule = infer_eigh,
     .size_rule = eigh_sizes,
     .evaluate_all = all_factors<Factorisation::eigh>,
     .vjp = {Reads::result, autodiff::eigh_vjp},
     .jvp = autodiff::eigh_jvp,
     .batch = batching::over_leading_axes},
    {.name = "eigvalsh",
     .type_rule = infer_eigh,
     .size_rule = eigh_sizes,
     .evaluate = one_factor<Factorisation::eigh>,
     .vjp = {Reads::operands, autodiff::eigvalsh_vjp},
     .jvp = autodiff::eigvalsh_jvp,
     .batch = batching::over_leading_axes},
};

}  // namespace
}  // namespace graph::kernels
