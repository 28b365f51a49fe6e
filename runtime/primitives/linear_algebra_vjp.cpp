// Products and factorisations, of batches too.
#include <array>
#include <utility>

#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

Operand transposed(const Operand& x) {
  Shape axes;
  for (std::size_t axis = 0; axis < rank(x); ++axis) axes.push_back(static_cast<std::int64_t>(axis));
  std::swap(axes[rank(x) - 2], axes[rank(x) - 1]);
  return transpose(x, axes);
}

Operand product(const Operand& a, const Operand& b) { return apply(Op::matmul, {}, a, b); }
Operand solved(const Operand& a, const Operand& b) { return apply(Op::solve, {}, a, b); }

/// Whether all is true along the axis that is this far from the end, which is kept.
Operand throughout(const Operand& truths, std::size_t from_end) {
  const std::size_t axis = rank(truths) - from_end;
  return insert_axis(along(Op::reduce_min, truths, static_cast<int>(axis)), axis);
}

Operand unused_matrices(const Operand& g) { return throughout(throughout(is_zero(g), 1), 2); }

/// `careful()` is `plain` when `factor` is finite. For a large factor, it is quicker to see that in the product.
template <class Plain, class Careful>
Operand guarded(VjpContext& s, const Operand& factor, const Plain& plain, const Careful& careful) {
  constexpr Size kLarge = 4096;
  if (!is_open(shape(factor)) && shape(factor).elements() < kLarge) return careful();
  const Operand result = plain();
  return s.choose(reduce_all(Op::reduce_min, is_finite(result)), result, careful);
}

/// A row or a column of the result that nothing uses, such as one of padding, may have come from anything.
void of_matmul(VjpContext& s, Operand g) {
  const auto rows = [&] { return throughout(is_zero(g), 1); };
  const auto columns = [&] { return throughout(is_zero(g), 2); };
  s.add(0, [&] {
    const Operand b = s.operand(1);
    return guarded(
        s, b, [&] { return product(g, transposed(b)); },
        [&] { return harmless(product(g, transposed(harmless(b, columns()))), rows()); });
  });
  s.add(1, [&] {
    const Operand a = s.operand(0);
    return guarded(
        s, a, [&] { return product(transposed(a), g); },
        [&] { return harmless(product(transposed(harmless(a, rows())), g), columns()); });
  });
}

void of_solve(VjpContext& s, Operand g) {
  const Operand unused = unused_matrices(g);
  Operand by_sides = harmless(solved(transposed(s.operand(0)), g), unused);
  s.add(0, [&] { return harmless(map(Op::negate, product(by_sides, transposed(s.result()))), unused); });
  s.add(1, [&] { return by_sides; });
}

/// The lower triangle, with its diagonal halved.
Operand lower_half(const Operand& x) {
  const Operand offsets = diagonal_offsets(shape(x).back(), shape(x).back());
  const Operand halved = map(Op::multiply, x, constant(0.5, dtype(x)));
  return select(map(Op::less, offsets, constant(0, i64)), x, select(is_zero(offsets), halved, constant(0, dtype(x))));
}

/// Only the lower triangle is read, so only that has a cotangent.
void of_cholesky(VjpContext& s, Operand g) {
  const Operand upper = transposed(s.result());
  const Operand whole = solved(upper, transposed(solved(upper, lower_half(product(upper, g)))));
  s.add(0, [&] { return harmless(lower_half(map(Op::add, whole, transposed(whole))), unused_matrices(g)); });
}

constexpr std::array kRules{
    Rule{Op::matmul, Reads::operands, of_matmul},
    Rule{Op::solve, Reads::both, of_solve},
    Rule{Op::cholesky, Reads::result, of_cholesky},
};

}  // namespace

std::span<const Rule> linear_algebra_rules() { return kRules; }

}  // namespace graph::autodiff
