#include "analysis/creations.h"

#include <clang/AST/DeclTemplate.h>

#include "analysis/library/library_calls.h"
#include "analysis/operands.h"
#include "analysis/types.h"
#include "analysis/walk.h"

namespace graphlift {
namespace {

using namespace clang;
using Holders = llvm::SmallVector<const Expr*, 2>;

/// What an `optional` or a smart pointer holds. Null for any other object.
QualType held_type(const Expr* object) {
  QualType type = object->IgnoreParenImpCasts()->getType();
  if (type->isPointerType()) type = type->getPointeeType();
  if (!llvm::is_contained({"optional", "unique_ptr", "shared_ptr"}, standard_class(type))) return {};
  return cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs()[0].getAsType();
}

bool is_nothing(const Expr* expression) {
  const Expr* written = expression->IgnoreUnlessSpelledInSource();
  return written->getType()->isNullPtrType() || standard_class(written->getType()) == "nullopt_t" ||
         isa<GNUNullExpr>(written);
}

/// The holder in `v`, `v.has_value()` or `v.get()`.
const Expr* tested_holder(const Expr* test) {
  test = test->IgnoreParenCasts();
  if (const auto* call = dyn_cast<CXXMemberCallExpr>(test); call && call->getMethodDecl()) {
    const std::string name = library_name(call->getMethodDecl());
    const Expr* object = call->getImplicitObjectArgument();
    if (llvm::is_contained({"operator bool", "has_value", "get"}, name) && !held_type(object).isNull()) return object;
  }
  return test->getType()->isPointerType() || held_type(test).isNull() ? nullptr : test;
}

struct Binary {
  OverloadedOperatorKind op = OO_None;
  const Expr *left = nullptr, *right = nullptr;
};

Binary as_binary(const Expr* expression) {
  if (const auto* plain = dyn_cast<BinaryOperator>(expression)) {
    return {BinaryOperator::getOverloadedOperator(plain->getOpcode()), plain->getLHS(), plain->getRHS()};
  }
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expression)) {
    return {BinaryOperator::getOverloadedOperator(rewritten->getOpcode()), rewritten->getLHS(), rewritten->getRHS()};
  }
  const auto* call = dyn_cast<CXXOperatorCallExpr>(expression);
  if (call == nullptr || call->getNumArgs() != 2) return {};
  return {call->getOperator(), call->getArg(0), call->getArg(1)};
}

/// The holders of which at least one is empty when the condition has that outcome.
Holders empty_when(const Expr* condition, bool outcome) {
  condition = condition->IgnoreParenCasts();
  if (const auto* unary = dyn_cast<UnaryOperator>(condition); unary && unary->getOpcode() == UO_LNot) {
    return empty_when(unary->getSubExpr(), !outcome);
  }
  const auto [op, left, right] = as_binary(condition);
  if (op == OO_AmpAmp || op == OO_PipePipe) {
    Holders holders = empty_when(left, outcome);
    const Holders more = empty_when(right, outcome);
    const bool both_have_outcome = (op == OO_AmpAmp) == outcome;
    if (!both_have_outcome && (holders.empty() || more.empty())) return {};
    holders.append(more);
    return holders;
  }
  const Expr* holder = outcome ? nullptr : tested_holder(condition);
  if (op == (outcome ? OO_EqualEqual : OO_ExclaimEqual) && is_nothing(left) != is_nothing(right)) {
    holder = tested_holder(is_nothing(left) ? right : left);
  }
  return holder != nullptr ? Holders{holder} : Holders();
}

}  // namespace

bool is_creation(const Call& call, const Program& program) {
  return call.callee != nullptr && makes_variable(call.callee, program);
}

const Expr* filled_holder(const Stmt* site, const Program& program) {
  const Operands operands(site);
  const FunctionDecl* method = operands.object != nullptr ? cast<CallExpr>(site)->getDirectCallee() : nullptr;
  if (method == nullptr) return nullptr;
  const QualType held = held_type(operands.object);
  if (held.isNull() || !held->isRecordType() || program.is_tensor(held)) return nullptr;
  const std::string name = library_name(method);
  const bool is_given = !operands.arguments.empty() && !isa<CXXDefaultArgExpr>(operands.arguments.front()) &&
                        !is_nothing(operands.arguments.front());
  return name == "emplace" || (is_given && (name == "operator=" || name == "reset")) ? operands.object : nullptr;
}

Creations::Creations(const Program& program) : program_(program), completion_(program) {
  const CallGraph& graph = program.call_graph();
  for (const FunctionDecl* function : graph.functions()) {
    if (llvm::any_of(graph.calls_in(function), [&](const Call& call) { return is_creation(call, program); })) {
      makers_.insert(function);
    }
  }
  for (std::size_t next = 0; next < makers_.size(); ++next) {
    for (const Call* call : graph.calls_to(makers_[next])) makers_.insert(call->caller);
  }
  for (const FunctionDecl* function : makers_) {
    walk(function, [&](const Stmt* node, SourceLocation) { find_once(function, node); });
  }
}

bool Creations::made_by(const Call& call) const {
  const bool runs = call.kind != Call::Kind::lambda && call.kind != Call::Kind::hosted;
  return runs && (is_creation(call, program_) || makers_.contains(call.callee));
}

bool Creations::made_in(const FunctionDecl* function, const Stmt* code) const {
  if (!makers_.contains(function)) return false;
  bool found = false;
  walk(code, program_.context(), [&](const Stmt* node, SourceLocation) {
    for (const Call* call : program_.call_graph().calls_at(function, node)) found = found || made_by(*call);
  });
  return found;
}

void Creations::find_once(const FunctionDecl* function, const Stmt* node) {
  if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
    const auto* variable = dyn_cast<VarDecl>(*declarations->decl_begin());
    if (variable != nullptr && variable->isStaticLocal()) add(function, {}, node);
  } else if (const auto* branch = dyn_cast<IfStmt>(node)) {
    add_guarded(function, branch->getCond(), true, branch->getThen());
    add_guarded(function, branch->getCond(), false, branch->getElse());
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(node)) {
    add_guarded(function, choice->getCond(), true, {choice->getTrueExpr()});
    add_guarded(function, choice->getCond(), false, {choice->getFalseExpr()});
  } else if (const auto* block = dyn_cast<CompoundStmt>(node)) {
    // What follows `if (v) return;` is its `else`.
    for (Code rest(block->body_begin(), block->body_end()); !rest.empty(); rest = rest.drop_front()) {
      const auto* exit = dyn_cast<IfStmt>(rest.front());
      if (exit != nullptr && !completion_.of(exit->getThen()).falls_through) {
        add_guarded(function, exit->getCond(), false, rest.drop_front());
      }
    }
  }
}

void Creations::add_guarded(const FunctionDecl* function, const Expr* condition, bool outcome, Code code) {
  Holders holders = condition != nullptr ? empty_when(condition, outcome) : Holders();
  if (!holders.empty()) add(function, std::move(holders), code);
}

void Creations::add(const FunctionDecl* function, Holders holders, Code code) {
  if (llvm::none_of(code, [&](const Stmt* part) { return made_in(function, part); })) return;
  const Once& once = once_.emplace_back(Once{std::move(holders), once_around(function, code.front())});
  for (const Stmt* part : code) {
    walk(part, program_.context(), [&](const Stmt* node, SourceLocation) { sites_[{function, node}] = &once; });
  }
}

}  // namespace graphlift
