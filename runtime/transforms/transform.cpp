#include "transforms/transform.h"

#include <atomic>
#include <utility>

namespace graph::autodiff {

using ops::Operand;

Transform::Transform() {
  static std::atomic<std::uint64_t> count;
  serial_ = ++count;
}

Transform::~Transform() {
  auto* heir = dynamic_cast<Transform*>(below());
  if (heir == nullptr) return;
  heir->inherited_.merge(inherited_);
  heir->inherited_.emplace(serial_, std::move(marks_below_));
}

Transform* Transform::top() { return dynamic_cast<Transform*>(ops::interceptor); }

detail::TapeMark Transform::resolved(detail::TapeMark mark) const {
  while (!inherited_.empty() && inherited_.contains(mark.tape)) mark = inherited_.at(mark.tape)[mark.entry];
  return mark;
}

Operand Transform::unwrapped(Operand x) const {
  x.mark = resolved(x.mark);
  if (x.mark.tape == serial_) x.mark = below() != nullptr ? marks_below_[x.mark.entry] : detail::TapeMark{};
  return x;
}

Operands Transform::attach_below(Operands results, Operands inputs, const CustomRule& rule) const {
  auto* next = dynamic_cast<Transform*>(below());
  if (next == nullptr) return results;
  for (Operand& x : inputs) x = unwrapped(std::move(x));
  const ops::Interception lower(next);
  return next->attach(std::move(results), inputs, rule);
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
