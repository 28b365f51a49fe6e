#include "rules/expressions/unused_objects.h"

#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

const Expr* unused_object(const Twin& twin, const Expr* e) {
  if (const auto* written = dyn_cast<CXXOperatorCallExpr>(e)) {
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(written->getDirectCallee());
    const bool is_stateless = method != nullptr && is_outside_closure(twin.program, written->getArg(0)->getType()) &&
                              method->getParent()->capture_size() == 0;
    return is_stateless || (method != nullptr && method->isStatic()) ? written->getArg(0) : nullptr;
  }
  if (const auto* call = dyn_cast<CallExpr>(e); call != nullptr && call->getDirectCallee() != nullptr) {
    e = call->getCallee()->IgnoreParenImpCasts();
  }
  const auto* member = dyn_cast<MemberExpr>(e);
  return member != nullptr && !member->getMemberDecl()->isCXXInstanceMember() ? member->getBase() : nullptr;
}

/// Leaves out the steps that only find the object, since its type and its index need not be of use to a graph.
void add_effects(Twin& twin, const Expr* e, std::string& text) {
  using Level = OperandEffects::Level;
  if (twin.unit.effects.of(e) < Level::throws) return;
  e = unwrapped(e)->IgnoreParenImpCasts();
  const auto* written = dyn_cast<CXXOperatorCallExpr>(e);
  if (const auto* member = dyn_cast<MemberExpr>(e)) {
    add_effects(twin, member->getBase(), text);
  } else if (const auto* element = dyn_cast<ArraySubscriptExpr>(e)) {
    for (const Expr* side : {element->getLHS(), element->getRHS()}) add_effects(twin, side, text);
  } else if (written != nullptr && written->getOperator() == OO_Subscript &&
             llvm::is_contained({"vector", "array", "deque"}, std_name(written->getArg(0)->getType()))) {
    for (const Expr* side : written->arguments()) add_effects(twin, side, text);
  } else {
    text += cat("(void)(", discarded(twin, e), "), ");
  }
}

}  // namespace

Code after_unused_object(Twin& twin, const Expr* e, llvm::function_ref<Code()> write) {
  std::string effects;
  if (const Expr* object = unused_object(twin, e)) {
    const Expr* unused = twin.uses.unused;
    add_effects(twin, object, effects);
    twin.uses.unused = unused;
  }
  const Code code = write();
  return effects.empty() ? code : Code{cat('(', effects, code.text, ')'), code.staged};
}

}  // namespace graphlift::rules
