#include "analysis/operands.h"
#include "analysis/writes.h"
#include "checks/checks.h"

namespace graphlift {
namespace {

using namespace clang;

/// What an operand names, apart from copying it, converting it and taking or following its address.
const Expr* bare(const Expr* operand) {
  operand = operand->IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
  const auto* unary = dyn_cast<UnaryOperator>(operand);
  const bool changes_level = unary != nullptr && (unary->getOpcode() == UO_Deref || unary->getOpcode() == UO_AddrOf);
  return changes_level ? bare(unary->getSubExpr()) : operand;
}

bool spells_target(const Expr* operand, const Write& write) {
  if (const auto* name = dyn_cast_or_null<DeclRefExpr>(operand)) {
    return name->getDecl()->getCanonicalDecl() == write.place.declaration();
  }
  const auto* member = dyn_cast_or_null<MemberExpr>(operand);
  return member != nullptr && member->getMemberDecl() == write.name && isa<CXXThisExpr>(bare(member->getBase()));
}

bool is_named_at_call(const Write& write) {
  const Call& call = *write.call;
  if (write.inner->place.is_passed_to(call.callee)) {
    const Expr* operand = Places::operand_for(write.inner->place, call);
    if (operand == nullptr) return true;
    // Neither `this` nor a default argument shows the reader what is passed.
    if (!isa<CXXDefaultArgExpr>(operand) && !isa<CXXThisExpr>(bare(operand))) return true;
  }
  const Operands operands(call.site);
  return (operands.object != nullptr && spells_target(bare(operands.object), write)) ||
         llvm::any_of(operands.arguments, [&](const Expr* argument) { return spells_target(bare(argument), write); });
}

}  // namespace

void check_hidden_side_effect(const Program& program, const Writes& writes, Refusals& refusals) {
  for (const FunctionDecl* function : program.call_graph().functions()) {
    const FunctionDecl* owner = owning_graph_function(function);
    if (owner == nullptr) continue;
    for (const Write& write : writes.in(function)) {
      if (write.kind != Write::Kind::value || write.call == nullptr || write.seen_below) continue;
      if (write.is_creation() || !writes.outlives(write.place, owner) || is_named_at_call(write)) continue;
      refusals.refuse_through(Refusal::hidden_write, function, write.calls(), write.innermost().at, write.target());
    }
  }
}

}  // namespace graphlift
