#include "ir/size_rule.h"

namespace graph::ir {

using Relation = SizeAssumption::Relation;

Dim SizeUse::meet(Dim a, Dim b) {
  if (a != b) assumptions.push_back({Relation::equal, {a}, {b}});
  return a.at_most(b.bound());
}

Dims SizeUse::meet(Dims a, const Dims& b) {
  for (std::size_t axis = 0; axis < a.size(); ++axis) a[axis] = meet(a[axis], b[axis]);
  return a;
}

Dims SizeUse::broadcast(const Dims& a, const Dims& b) {
  Dims common = a;
  while (common.size() < b.size()) common.insert(0, 1);
  for (std::size_t axis = 0; axis < b.size(); ++axis) {
    Dim& own = common[common.size() - b.size() + axis];
    if (b[axis] != 1) own = own == 1 ? b[axis] : meet(own, b[axis]);
  }
  return common;
}

Dim SizeUse::within(Dim part, Dim whole, std::int64_t margin) {
  if (part.is_open() || whole.is_open()) assumptions.push_back({Relation::at_most, {part}, {whole}, margin});
  return part.at_most(whole.bound());
}

void SizeUse::assume_as_many_elements(const Dims& a, const Dims& b) { assumptions.push_back({Relation::equal, a, b}); }

Dims sizes_by_broadcasting(SizeUse& use) {
  Dims common;
  for (const Dims& operand : use.operands) common = use.broadcast(common, operand);
  return common;
}

Dims sizes_of_operand(SizeUse& use) { return use.operands.front(); }

Dims sizes_of_attribute(SizeUse& use) { return use.shape; }

}  // namespace graph::ir
