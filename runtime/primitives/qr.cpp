// The reduced QR factorisation of [batch..., m, n]: Q of [batch..., m, k] and R of [batch..., k, n], with k = min(m,
// n).
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <vector>

#include "primitives/batching.h"
#include "primitives/jvp.h"
#include "primitives/matrices.h"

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
  const Operand is_upper = map(Op::less, constant(0, i64), diagonal_offsets(shape(r).back(), shape(r).back()));
  const Operand sum = map(Op::add, gq, matrix_product(q, select(is_upper, transposed(m), m)));
  return transposed(solved(r, transposed(sum)));
}

/// It exists where the first k columns are independent.
void qr_vjp(VjpContext& s, Operand gq) {
  const Operand q = s.result_at(0), r = s.result_at(1), gr = s.further_cotangents.front();
  const std::int64_t k = shape(q).back().fixed(), rest = shape(r).back().fixed() - k;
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
  const Dim k = shape(q).back();
  const Operand scaled = transposed(solved(transposed(columns(r, 0, k)), transposed(columns(da, 0, k))));
  const Operand mixed = matrix_product(transposed(q), scaled);
  const Operand below = select(map(Op::less, diagonal_offsets(k, k), constant(0, i64)), mixed, like(mixed, 0));
  const Operand turn = map(Op::subtract, below, transposed(below));
  return {map(Op::add, scaled, matrix_product(q, map(Op::subtract, turn, mixed))),
          map(Op::subtract, matrix_product(transposed(q), da), matrix_product(turn, r))};
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

Type infer_qr(const Use& use) {
  use.require_operands(1);
  const Matrices a = require_matrices(use, 0);
  use.require(!is_open(a.rows) && !is_open(a.columns), "matrices of a fixed size");
  const std::int64_t k = std::min(a.rows, a.columns);
  return {use.require_dtype(kFloats),
          detail::joined(a.batch, use.result == 0 ? Shape{a.rows, k} : Shape{k, a.columns})};
}

template <class T>
void factor(const T* elements, T* q, T* r, std::int64_t m, std::int64_t n) {
  using RowMajor = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const std::int64_t k = std::min(m, n);
  Eigen::MatrixXd a = Eigen::Map<const RowMajor>(elements, m, n).template cast<double>();
  // Scaling a column by a power of two changes only that column of R, and keeps its squares in range.
  std::vector<int> exponents(static_cast<std::size_t>(n));
  for (std::int64_t j = 0; j < n; ++j) {
    if (const double largest = a.col(j).cwiseAbs().maxCoeff(); std::isfinite(largest))
      std::frexp(largest, &exponents[j]);
    for (double& element : a.col(j)) element = std::ldexp(element, -exponents[j]);
  }
  const Eigen::HouseholderQR<Eigen::MatrixXd> parts(a);
  Eigen::MatrixXd basis = Eigen::MatrixXd::Identity(m, k);
  basis.applyOnTheLeft(parts.householderQ());
  Eigen::Map<RowMajor>(q, m, k) = basis.cast<T>();
  for (std::int64_t i = 0; i < k; ++i) {
    for (std::int64_t j = 0; j < n; ++j)
      *r++ = j < i ? 0 : static_cast<T>(std::ldexp(parts.matrixQR()(i, j), exponents[j]));
  }
}

std::vector<Array> qr(std::span<Array> operands, const Attributes& /*attributes*/, std::span<const Type> results) {
  Array q(results[0].dtype, results[0].shape), r(results[1].dtype, results[1].shape);
  const Matrices a(operands[0].shape());
  with_dtype_in<kFloats>(q.dtype(), [&]<class T>(T) {
    for (std::int64_t index = 0; index * a.each() < operands[0].size(); ++index) {
      factor(operands[0].as<T>() + index * a.each(), q.as_mutable<T>() + index * Matrices(q.shape()).each(),
             r.as_mutable<T>() + index * Matrices(r.shape()).each(), a.rows, a.columns);
    }
  });
  return {std::move(q), std::move(r)};
}

const OpFamily kQrOps{
    {.name = "qr",
     .results = 2,
     .type_rule = infer_qr,
     .evaluate_all = qr,
     .vjp = {Reads::both, autodiff::qr_vjp},
     .jvp = autodiff::qr_jvp,
     .batch = batching::over_leading_axes},
};

}  // namespace
}  // namespace graph::kernels
