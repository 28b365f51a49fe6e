// Solves [batch..., n, n] for [batch..., n, k] by substitution, reading one triangle. A zero on the diagonal gives
// infinities or NaN.
#include <vector>

#include "kernels/substitution.h"
#include "primitives/batching.h"
#include "primitives/jvp.h"
#include "primitives/linalg/matrices.h"

namespace graph::autodiff {

using namespace ops;

Operand solved_lower(const Operand& a, const Operand& b) {
  static const Op kOp = ir::op_named("solve_lower");
  return apply(kOp, {}, a, b);
}

Operand solved_upper(const Operand& a, const Operand& b) {
  static const Op kOp = ir::op_named("solve_upper");
  return apply(kOp, {}, a, b);
}

namespace {

template <bool kIsLower>
Operand triangle(const Operand& x) {
  return masked(kIsLower ? up_to_diagonal(x) : from_diagonal(x), x);
}

template <bool kIsLower>
void triangular_vjp(VjpContext& s, Operand g) {
  const Operand unused = unused_columns(g);
  Operand by_sides = harmless((kIsLower ? solved_upper : solved_lower)(transposed(s.operand(0)), g), unused);
  s.add(0, [&] {
    return triangle<kIsLower>(negated(matrix_product(by_sides, transposed(harmless(s.result(), unused)))));
  });
  s.add(1, [&] { return by_sides; });
}

template <bool kIsLower>
std::vector<Operand> triangular_jvp(const JvpContext& c) {
  Operand sides = c.tangent_or_zeros(1);
  if (!is_absent(c.tangents[0]))
    sides = map(Op::subtract, sides, matrix_product(triangle<kIsLower>(c.tangents[0]), c.results[0]));
  return {apply(c.op, {}, c.operands[0], sides)};
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

template <bool kIsLower>
Array solve_with(std::span<Array> operands, const Attributes& /*attributes*/, const Type& result) {
  return solve_triangle(kIsLower, operands, result);
}

template <bool kIsLower>
OpDef triangular(std::string_view name) {
  return {.name = name,
          .type_rule = infer_solve,
          .size_rule = solve_sizes,
          .evaluate = solve_with<kIsLower>,
          .vjp = {Reads::both, autodiff::triangular_vjp<kIsLower>},
          .jvp = autodiff::triangular_jvp<kIsLower>,
          .batch = batching::over_leading_axes};
}

const OpFamily kTriangularOps{triangular<true>("solve_lower"), triangular<false>("solve_upper")};

}  // namespace
}  // namespace graph::kernels
