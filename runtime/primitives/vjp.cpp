#include "primitives/vjp.h"

#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace graph::autodiff {

using namespace ops;

namespace {

/// Whether it is one real constant, which is neither zero nor infinite nor NaN.
bool is_ordinary_number(const Operand& x) {
  const ir::Node* node = is_known(x) ? nullptr : x.staged->node;
  if (rank(x) != 0 || (!is_known(x) && (node == nullptr || node->op != Op::constant))) return false;
  const ir::Array& number = is_known(x) ? x.array : node->constant;
  if (number.device() != cpu) return false;
  return dtype(x) == f32 ? std::isnormal(*number.as<float>()) : dtype(x) == f64 && std::isnormal(*number.as<double>());
}

/// A zero cotangent gives zero here, or else NaN.
Operand scaled(Op op, const Operand& cotangent, const Operand& by) {
  Operand x = map(op, cotangent, by);
  if (is_ordinary_number(by)) return x;
  if (is_complex(dtype(x))) return harmless(x, is_zero(cotangent));
  return select(map(Op::bit_and, is_zero(cotangent), map(Op::not_equal, x, x)), constant(0, dtype(x)), x);
}

}  // namespace

void VjpContext::add_part(std::size_t position, Operand part) {
  const Dims wanted = type(position).shape;
  if (detail::has_one_element(wanted)) part = reduce_all(Op::reduce_sum, part);
  const std::size_t axes = rank(part);
  for (std::size_t from_end = 1; from_end <= axes; ++from_end) {
    const std::size_t axis = axes - from_end;
    const bool was_spread = from_end > wanted.size() || wanted[wanted.size() - from_end] == 1;
    if (was_spread && shape(part)[axis] != 1) part = along(Op::reduce_sum, part, static_cast<int>(axis));
  }
  if (ops::type(part).shape != wanted.erased()) part = reshape(part, wanted);
  put(position, sum_of(take(position), std::move(part)));
}

void VjpContext::pass_on(std::vector<Operand> cotangents) {
  Operand first = std::move(cotangents.front());
  cotangents.erase(cotangents.begin());
  further_cotangents = std::move(cotangents);
  ir::definition(op).vjp.apply(*this, std::move(first));
}

void refuse_gradient(VjpContext& context, Operand /*cotangent*/) {
  raise("grad: ", ir::definition(context.op).name, " has no derivative");
}

Operand sum_of(Operand a, Operand b) {
  if (is_absent(a)) return b;
  if (is_absent(b)) return a;
  std::array both{std::move(a), std::move(b)};
  return apply_all(Op::add, both);
}

Operand harmless(const Operand& x, const Operand& unused) {
  return select(map(Op::bit_and, unused, map(Op::bit_not, is_finite(x))), constant(0, dtype(x)), x);
}

Operand is_zero(const Operand& x) { return map(Op::equal, x, constant(0, dtype(x))); }

Operand like(const Operand& x, double value) { return constant(value, dtype(x)); }
Operand negated(const Operand& x) { return map(Op::negate, x); }
Operand product(const Operand& a, const Operand& b) { return map(Op::multiply, a, b); }

Operand times(const Operand& cotangent, const Operand& factor) { return scaled(Op::multiply, cotangent, factor); }
Operand over(const Operand& cotangent, const Operand& divisor) { return scaled(Op::divide, cotangent, divisor); }

Operand is_normal(const Operand& x) {
  const double least = dtype(x) == f32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  return map(Op::bit_and, map(Op::less_equal, like(x, least), map(Op::abs, x)), is_finite(x));
}

Operand times_ratio(const Operand& cotangent, const Operand& factor, const Operand& divisor) {
  const Operand both = product(cotangent, factor),
                fits = map(Op::bit_or, is_normal(both), map(Op::bit_not, is_normal(factor)));
  const Operand quotient = map(Op::divide, select(fits, both, cotangent), divisor);
  return harmless(product(quotient, select(fits, like(cotangent, 1), factor)), is_zero(cotangent));
}

}  // namespace graph::autodiff
