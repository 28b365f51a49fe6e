#include "analysis/completion.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <set>

namespace graphlift {
namespace {

using namespace clang;

constexpr Exits kFallsThrough{.falls_through = true};

Exits either(Exits a, Exits b) {
  return {a.falls_through || b.falls_through, a.breaks || b.breaks, a.continues || b.continues, a.returns || b.returns};
}

/// Whether a jump can land inside a statement, which makes it reachable after one that does not fall through.
bool has_label(const Stmt* statement) {
  if (isa<SwitchCase, LabelStmt>(statement)) return true;
  return isa<CompoundStmt, AttributedStmt>(statement) && llvm::any_of(statement->children(), has_label);
}

}  // namespace

std::optional<bool> constant_condition(const Expr* condition, const ASTContext& context) {
  bool value = true;
  if (condition == nullptr) return value;
  if (condition->isInstantiationDependent() || !condition->EvaluateAsBooleanCondition(value, context)) return {};
  return value;
}

bool covers_every_value(const SwitchStmt* choice, const ASTContext& context) {
  if (choice->isAllEnumCasesCovered() || choice->getCond()->isTypeDependent()) return true;
  std::set<bool> booleans;
  for (const SwitchCase* label = choice->getSwitchCaseList(); label != nullptr; label = label->getNextSwitchCase()) {
    const auto* valued = dyn_cast<CaseStmt>(label);
    if (valued == nullptr) return true;
    if (const auto value = constant_condition(valued->getLHS(), context)) booleans.insert(*value);
  }
  return booleans.size() == 2 && choice->getCond()->IgnoreParenImpCasts()->getType()->isBooleanType();
}

Exits Completion::of(const Stmt* statement) {
  if (statement == nullptr) return kFallsThrough;
  // The provisional answer serves a function that calls itself.
  if (const auto [entry, is_new] = known_.try_emplace(statement, kFallsThrough); !is_new) return entry->second;
  const Exits exits = find(statement);
  return known_[statement] = exits;
}

Exits Completion::find(const Stmt* statement) {
  if (isa<ReturnStmt>(statement)) return {.returns = true};
  if (isa<BreakStmt>(statement)) return {.breaks = true};
  if (isa<ContinueStmt>(statement)) return {.continues = true};
  if (isa<GotoStmt, IndirectGotoStmt>(statement)) return {};
  if (isa<CoroutineBodyStmt>(statement)) return {.returns = true};
  if (const auto* block = dyn_cast<CompoundStmt>(statement)) return of_block(block);
  if (const auto* branch = dyn_cast<IfStmt>(statement)) return of_if(branch);
  if (const auto* choice = dyn_cast<SwitchStmt>(statement)) return of_switch(choice);
  if (const auto* loop = dyn_cast<WhileStmt>(statement)) return of_loop(loop->getCond(), loop->getBody(), true);
  if (const auto* loop = dyn_cast<ForStmt>(statement)) return of_loop(loop->getCond(), loop->getBody(), true);
  if (const auto* loop = dyn_cast<DoStmt>(statement)) return of_loop(loop->getCond(), loop->getBody(), false);
  if (const auto* loop = dyn_cast<CXXForRangeStmt>(statement)) {
    return {.falls_through = true, .returns = of(loop->getBody()).returns};
  }
  if (const auto* label = dyn_cast<SwitchCase>(statement)) return of(label->getSubStmt());
  if (const auto* handler = dyn_cast<CXXCatchStmt>(statement)) return of(handler->getHandlerBlock());
  if (isa<CXXTryStmt, LabelStmt, AttributedStmt>(statement)) {
    Exits exits;
    for (const Stmt* part : statement->children()) exits = either(exits, of(part));
    return exits;
  }
  return {.falls_through = can_finish(statement)};
}

Exits Completion::of_block(const CompoundStmt* block) {
  Exits exits = kFallsThrough;
  for (const Stmt* statement : block->body()) {
    if (!exits.falls_through && !has_label(statement)) continue;
    exits.falls_through = false;
    exits = either(exits, of(statement));
  }
  return exits;
}

Exits Completion::of_if(const IfStmt* branch) {
  if (branch->isConsteval()) return of(branch->isNegatedConsteval() ? branch->getThen() : branch->getElse());
  if (const auto taken = constant_condition(branch->getCond(), program_.context())) {
    return of(*taken ? branch->getThen() : branch->getElse());
  }
  const Exits first = of(branch->getThen());
  const Exits second = of(branch->getElse());
  Exits exits = either(first, second);
  if (branch->isConstexpr()) exits.falls_through = first.falls_through && second.falls_through;
  return exits;
}

Exits Completion::of_loop(const Expr* condition, const Stmt* body, bool tests_first) {
  const Exits trip = of(body);
  const bool tests = tests_first || trip.falls_through || trip.continues;
  const bool endless = constant_condition(condition, program_.context()).value_or(false);
  return {.falls_through = trip.breaks || (tests && !endless), .returns = trip.returns};
}

Exits Completion::of_switch(const SwitchStmt* choice) {
  const Exits body = of(choice->getBody());
  return {.falls_through = body.falls_through || body.breaks || !covers_every_value(choice, program_.context()),
          .continues = body.continues,
          .returns = body.returns};
}

bool Completion::can_finish(const Stmt* expression) {
  if (isa<CXXThrowExpr>(expression)) return false;
  if (const auto* call = dyn_cast<CallExpr>(expression)) return can_return(call);
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    const auto taken = constant_condition(choice->getCond(), program_.context());
    return (taken.value_or(true) && can_finish(choice->getTrueExpr())) ||
           (!taken.value_or(false) && can_finish(choice->getFalseExpr()));
  }
  const auto* binary = dyn_cast<BinaryOperator>(expression);
  if (!isa<ParenExpr, CastExpr, FullExpr, CXXBindTemporaryExpr>(expression) && !(binary && binary->isCommaOp())) {
    return true;
  }
  return llvm::all_of(expression->children(), [&](const Stmt* part) { return can_finish(part); });
}

bool Completion::can_return(const CallExpr* call) {
  if (const auto* overloads = dyn_cast<UnresolvedLookupExpr>(call->getCallee()->IgnoreParens())) {
    return llvm::none_of(overloads->decls(), [](const NamedDecl* candidate) {
      const FunctionDecl* function = candidate->getUnderlyingDecl()->getAsFunction();
      return function != nullptr && function->isNoReturn();
    });
  }
  const FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr) return true;
  if (callee->isNoReturn()) return false;
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (program_.origin(callee) != Origin::user || (method != nullptr && method->isVirtual())) return true;
  const Exits body = of(callee->getBody());
  return body.falls_through || body.returns;
}

}  // namespace graphlift
