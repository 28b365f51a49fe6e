// Equal extremes share their slope evenly.
#include <array>

#include "grad/rule.h"

namespace graph::autodiff {
namespace {

using namespace ops;

/// Puts the reduced axis back.
Operand kept(const Step& s, const Operand& reduced) { return insert_axis(reduced, s.attributes.axis); }
Operand total(const Step& s, const Operand& x) { return kept(s, along(Op::reduce_sum, x, s.attributes.axis)); }

void of_sum(Step& s, Operand g) {
  s.add(0, [&] { return broadcast(kept(s, g), s.type(0).shape); });
}

/// The product of the other elements, without dividing by zero.
void of_prod(Step& s, Operand g) {
  const Operand x = s.operand(0), zero = constant(0, dtype(x)), one = constant(1, dtype(x)), vanishes = is_zero(x);
  const auto sum_of_others = [&](const Operand& parts) { return map(Op::subtract, total(s, parts), parts); };
  const Operand factors = select(vanishes, one, x);
  const Operand of_factors = map(Op::divide, kept(s, along(Op::reduce_prod, factors, s.attributes.axis)), factors);
  // A single other zero stays a value, since a second derivative is not zero by it.
  const Operand count = sum_of_others(cast(vanishes, dtype(x)));
  const Operand of_zeros =
      select(is_zero(count), one, select(map(Op::equal, count, one), sum_of_others(select(vanishes, x, zero)), zero));
  const Operand slope = kept(s, g);
  s.add(0, [&] { return harmless(map(Op::multiply, slope, map(Op::multiply, of_factors, of_zeros)), is_zero(slope)); });
}

void of_extreme(Step& s, Operand g) {
  const Operand x = s.operand(0), wins = map(Op::equal, x, kept(s, s.result()));
  const Operand share = map(Op::divide, kept(s, g), total(s, cast(wins, dtype(g))));
  s.add(0, [&] { return select(wins, share, constant(0, dtype(g))); });
}

void of_cumsum(Step& s, Operand g) {
  const int axis = s.attributes.axis;
  s.add(0, [&] { return along(Op::flip, along(Op::cumsum, along(Op::flip, g, axis), axis), axis); });
}

constexpr std::array kRules{
    Rule{Op::reduce_sum, Reads::nothing, of_sum},  Rule{Op::reduce_prod, Reads::operands, of_prod},
    Rule{Op::reduce_max, Reads::both, of_extreme}, Rule{Op::reduce_min, Reads::both, of_extreme},
    Rule{Op::cumsum, Reads::nothing, of_cumsum},
};

}  // namespace

std::span<const Rule> reduction_rules() { return kRules; }

}  // namespace graph::autodiff
