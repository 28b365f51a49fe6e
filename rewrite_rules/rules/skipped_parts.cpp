#include "rules/skipped_parts.h"

#include "analysis/walk.h"
#include "rules/host_code.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// Whether the rules make the same of it wherever it stands, so that a refusal of it does not just echo another.
bool stands_alone(const Twin& twin, const Expr* e) {
  const auto* call = dyn_cast<CallExpr>(e);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  const auto is_plain = [&](const Expr* each) {
    const QualType type = each->getType();
    return type->isVoidType() || role_of(twin.program, type) == Role::number || twin.program.is_tensor(type);
  };
  if (call == nullptr) return isa<BinaryOperator, ArraySubscriptExpr, ConditionalOperator>(e) && is_plain(e);
  return callee != nullptr && twin.program.has_twin(callee) && !isa<CXXMethodDecl>(callee) && is_plain(call) &&
         llvm::all_of(call->arguments(), is_plain);
}

}  // namespace

SkippedParts::SkippedParts(Twin& twin, const Stmt* whole)
    : twin_(twin), whole_(whole), refusals_before_(twin.progress.refusals) {
  twin.progress.written.insert(whole);
}

void SkippedParts::visit() {
  if (twin_.progress.refusals != refusals_before_ && twin_.position.default_user == nullptr) visit_in(whole_);
}

void SkippedParts::visit_in(const Stmt* part) {
  // What runs on the host need not be staged, and a handler has no place in a graph.
  const auto* call = dyn_cast<CallExpr>(part);
  if (isa<CXXThrowExpr, CXXCatchStmt, CXXDefaultArgExpr, CXXDefaultInitExpr, StmtExpr>(part) ||
      (call != nullptr && is_host_call(twin_.program, call))) {
    return;
  }
  if (const auto* attempt = dyn_cast<CXXTryStmt>(part)) {
    statement(twin_, attempt->getTryBlock());
    return;
  }
  for (const Stmt* child : evaluated_children(part, twin_.context)) {
    const auto* e = dyn_cast<Expr>(child);
    if (e == nullptr || twin_.progress.written.contains(e)) continue;
    if (stands_alone(twin_, e)) {
      expression(twin_, e);
    } else {
      visit_in(e);
    }
  }
}

}  // namespace graphlift::rules
