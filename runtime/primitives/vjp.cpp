#include "primitives/vjp.h"

#include <array>
#include <utility>

namespace graph::autodiff {

using namespace ops;

void VjpContext::add_part(std::size_t position, Operand part) {
  const Shape wanted = type(position).shape;
  if (detail::has_one_element(wanted)) part = reduce_all(Op::reduce_sum, part);
  const std::size_t axes = rank(part);
  for (std::size_t from_end = 1; from_end <= axes; ++from_end) {
    const std::size_t axis = axes - from_end;
    const bool was_spread = from_end > wanted.size() || wanted[wanted.size() - from_end] == 1;
    if (was_spread && shape(part)[axis] != 1) part = along(Op::reduce_sum, part, static_cast<int>(axis));
  }
  if (ir::unnamed(shape(part)) != ir::unnamed(wanted)) part = reshape(part, wanted);
  put(position, sum_of(take(position), std::move(part)));
}

const Rule* rule_for(Op op) {
  static const auto kRules = [] {
    std::array<const Rule*, static_cast<std::size_t>(Op::constant)> rules{};
    for (const std::span<const Rule> family :
         {elementwise_rules(), layout_rules(), indexing_rules(), reduction_rules(), linear_algebra_rules()}) {
      for (const Rule& rule : family) rules.at(static_cast<std::size_t>(rule.op)) = &rule;
    }
    return rules;
  }();
  return ir::is_primitive(op) ? kRules[static_cast<std::size_t>(op)] : nullptr;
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

}  // namespace graph::autodiff
