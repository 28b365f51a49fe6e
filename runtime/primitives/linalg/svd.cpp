// The reduced singular value decomposition of [batch..., m, n]: U of [batch..., m, k], the values of [batch..., k] and
// V' of [batch..., k, n], where k is the smaller of m and n. `pinv` has rules of its own, which unlike those of U and V
// hold where singular values are equal.
#include <vector>

#include "primitives/batching.h"
#include "primitives/jvp.h"
#include "primitives/linalg/matrices.h"

namespace graph::autodiff {

using namespace ops;

std::vector<Operand> svd_of(Operand a) {
  static const Op kOp = ir::op_named("svd");
  return apply_several(kOp, {&a, 1});
}

namespace {

Operand minus(const Operand& a, const Operand& b) { return map(Op::subtract, a, b); }

/// Divides each element by twice the sum or difference of its column's and its row's singular value. The diagonal is 0.
Operand over_pairs(const Operand& x, Op pairing, const Operand& values) {
  const Operand is_own = on_diagonal(x), pairs = map(pairing, as_row(values), as_column(values));
  return select(is_own, like(x, 0), map(Op::divide, x, select(is_own, like(x, 1), map(Op::add, pairs, pairs))));
}

/// The part of `x` outside the columns of `basis`, over the singular values. Absent where those span everything.
Operand outside(const Operand& x, const Operand& basis, const Operand& values) {
  const Operand has_room = is_less(columns_of(basis), rows_of(basis));
  if (is_known(has_room) && !surely(has_room)) return {};
  const Operand rest = minus(x, matrix_product(basis, matrix_product(transposed(basis), x)));
  const Operand part = harmless(map(Op::divide, rest, as_row(values)), unused_columns(x));
  return is_known(has_room) ? part : masked(has_room, part);
}

/// `u' du + v' dv` is the symmetric part of `u' da v` over the values' differences, and `u' du - v' dv` is its
/// antisymmetric part over their sums.
std::vector<Operand> svd_jvp(const JvpContext& c) {
  const Operand &u = c.results[0], &values = c.results[1], v = transposed(c.results[2]), &da = c.tangents[0];
  const Operand left = matrix_product(da, v), inner = matrix_product(transposed(u), left);
  const Operand alike = over_pairs(map(Op::add, inner, transposed(inner)), Op::subtract, values);
  const Operand opposed = over_pairs(minus(inner, transposed(inner)), Op::add, values);
  const Operand dv =
      sum_of(matrix_product(v, minus(alike, opposed)), outside(matrix_product(transposed(da), u), v, values));
  return {sum_of(matrix_product(u, map(Op::add, alike, opposed)), outside(left, u, values)), diagonal_of(inner),
          transposed(dv)};
}

/// Equal singular values leave their vectors without a derivative, which does no harm if neither is used.
void svd_vjp(VjpContext& s, Operand gu) {
  s.add(0, [&] {
    const Operand u = s.result_at(0), values = s.result_at(1), v = transposed(s.result_at(2));
    const Operand of_values = as_row(s.further_cotangents[0]), gv = transposed(s.further_cotangents[1]);
    const auto antisymmetric = [](const Operand& basis, const Operand& g) {
      const Operand inner = matrix_product(transposed(basis), g);
      return minus(inner, transposed(inner));
    };
    const Operand left = antisymmetric(u, gu), right = antisymmetric(v, gv);
    const Operand unused = map(Op::bit_and, unused_columns(gu), unused_columns(gv));
    const Operand turns = harmless(map(Op::add, over_pairs(map(Op::add, left, right), Op::subtract, values),
                                       over_pairs(minus(left, right), Op::add, values)),
                                   map(Op::bit_and, unused, transposed(unused)));
    const Operand front =
        sum_of(matrix_product(u, select(on_diagonal(turns), of_values, turns)), outside(gu, u, values));
    Operand whole = matrix_product(front, transposed(v));
    if (const Operand rest = outside(gv, v, values); !is_absent(rest))
      whole = map(Op::add, whole, matrix_product(u, transposed(rest)));
    return harmless(whole, map(Op::bit_and, throughout(unused, 1), unused_matrices(of_values)));
  });
}

void svdvals_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] {
    const std::vector<Operand> parts = svd_of(s.operand(0));
    return harmless(matrix_product(product(parts[0], as_row(g)), parts[2]), unused_matrices(as_row(g)));
  });
}

std::vector<Operand> svdvals_jvp(const JvpContext& c) {
  const std::vector<Operand> parts = svd_of(c.operands[0]);
  const Operand terms = product(parts[0], matrix_product(c.tangents[0], transposed(parts[2])));
  return {along(Op::reduce_sum, terms, static_cast<int>(rank(terms)) - 2)};
}

/// Golub and Pereyra's derivative at constant rank, `p p' da' (1 - a p) + (1 - p a) da' p' p - p da p`. No product on
/// the way has as many columns and rows as `a` has rows.
Operand pinv_derivative(const Operand& a, const Operand& p, const Operand& da) {
  const Operand x = matrix_product(matrix_product(p, transposed(p)), transposed(da)), moved = matrix_product(p, da);
  const Operand y = minus(transposed(moved), matrix_product(matrix_product(p, a), transposed(moved)));
  return map(Op::add, x, matrix_product(minus(y, map(Op::add, matrix_product(x, a), moved)), p));
}

/// The derivative is its own adjoint, but for transposing what goes in and what comes out.
void pinv_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] {
    return harmless(transposed(pinv_derivative(s.operand(0), s.result(), transposed(g))), unused_matrices(g));
  });
}

std::vector<Operand> pinv_jvp(const JvpContext& c) {
  return {pinv_derivative(c.operands[0], c.results[0], c.tangent_or_zeros(0))};
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

/// The shape of one of the three results.
template <class S, class Size>
S svd_shape(const S& batch, Size rows, Size least, Size columns, std::size_t result) {
  return detail::joined(batch, result == 0 ? S{rows, least} : result == 1 ? S{least} : S{least, columns});
}

template <std::size_t kFirstResult>
Type infer_svd(const Use& use) {
  use.require_operands(1);
  const Matrices a = require_matrices(use, 0);
  return {use.require_dtype(kFloats), svd_shape(a.batch, a.rows, a.least(), a.columns, kFirstResult + use.result)};
}

template <std::size_t kFirstResult>
Dims svd_sizes(SizeUse& use) {
  const MatrixSizes a(use);
  return svd_shape(a.batch, a.rows, a.least, a.columns, kFirstResult + use.result);
}

Type infer_pinv(const Use& use) {
  use.require_operands(2);
  const Matrices a = require_matrices(use, 0);
  use.require(use.operands[1].shape == a.batch, "a tolerance for each matrix");
  return {use.require_dtype(kFloats), detail::joined(a.batch, {a.columns, a.rows})};
}

Dims pinv_sizes(SizeUse& use) {
  const MatrixSizes a(use);
  return detail::joined(a.batch, {a.columns, a.rows});
}

const OpFamily kSvdOps{
    {.name = "svd",
     .results = 3,
     .type_rule = infer_svd<0>,
     .size_rule = svd_sizes<0>,
     .evaluate_all = all_factors<Factorisation::svd>,
     .vjp = {Reads::result, autodiff::svd_vjp},
     .jvp = autodiff::svd_jvp,
     .batch = batching::over_leading_axes},
    {.name = "svdvals",
     .type_rule = infer_svd<1>,
     .size_rule = svd_sizes<1>,
     .evaluate = one_factor<Factorisation::svd>,
     .vjp = {Reads::operands, autodiff::svdvals_vjp},
     .jvp = autodiff::svdvals_jvp,
     .batch = batching::over_leading_axes},
    {.name = "pinv",
     .type_rule = infer_pinv,
     .size_rule = pinv_sizes,
     .evaluate = one_factor<Factorisation::pinv>,
     .vjp = {Reads::both, autodiff::pinv_vjp},
     .jvp = autodiff::pinv_jvp,
     .batch = batching::over_leading_axes},
};

}  // namespace
}  // namespace graph::kernels
