#include "transforms/transform.h"

#include <atomic>
#include <utility>

namespace graph::autodiff {

using ops::Operand;

Transform::Transform() {
  static std::atomic<std::uint64_t> count;
  serial_ = ++count;
}

Operand Transform::unwrapped(Operand x) const {
  if (owns(x)) x.mark = marks_below_[x.mark.entry];
  return x;
}

void Transform::wrap(Operand& x) { marks_below_.push_back(std::exchange(x.mark, {serial_, marks_below_.size()})); }

Operand Transform::apply_below(ir::Op op, std::span<Operand> operands, const ir::Attributes& attributes) const {
  if (below() == nullptr) return ops::compute(op, operands, attributes);
  for (Operand& x : operands) x = unwrapped(std::move(x));
  const ops::Interception lower(below());
  return ops::interceptor->apply(op, operands, attributes);
}

std::vector<Operand> Transform::apply_several_below(ir::Op op, std::span<Operand> operands,
                                                    const ir::Attributes& attributes) const {
  if (below() == nullptr) return ops::compute_several(op, operands, attributes);
  for (Operand& x : operands) x = unwrapped(std::move(x));
  const ops::Interception lower(below());
  return ops::interceptor->apply_several(op, operands, attributes);
}

}  // namespace graph::autodiff
