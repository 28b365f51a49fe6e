#include <clang/AST/ASTLambda.h>

#include "analysis/library.h"
#include "analysis/staged_functions.h"
#include "analysis/staging_walk.h"
#include "analysis/walk.h"

namespace graphlift {
namespace {

using namespace clang;

/// A reference to another variable has no facts of its own, as they would go stale when that one is written.
bool has_own_value(const VarDecl* variable) {
  if (!variable->getType()->isReferenceType() || isa<ParmVarDecl>(variable)) return true;
  const auto* initialiser = dyn_cast_or_null<ExprWithCleanups>(variable->getInit());
  return initialiser != nullptr && isa<MaterializeTemporaryExpr>(initialiser->getSubExpr());
}

bool is_default_constructed(const VarDecl* variable) {
  const Expr* initialiser = variable->getInit();
  const auto* construction =
      initialiser != nullptr ? dyn_cast<CXXConstructExpr>(initialiser->IgnoreImplicit()) : nullptr;
  return construction != nullptr && construction->getNumArgs() == 0;
}

}  // namespace

Dependence StagingWalk::evaluate(const Stmt* node) {
  if (node == nullptr || !path_.reachable) return {};
  const auto* expression = dyn_cast<Expr>(node);
  const Dependence value = isa<CallExpr, CXXConstructExpr>(node) ? evaluate_call(expression) : evaluate_operator(node);
  for (const Call* call : program_.call_graph().calls_at(activation_.function, node)) {
    const bool runs = call->kind == Call::Kind::callback || call->kind == Call::Kind::destructor;
    if (runs && program_.origin(call->callee) == Origin::user) call_user(*call, {});
    if (is_creation(*call, program_) && path_.reachable) {
      const Region* control = staged_control();
      activation_.creations[call] = control != nullptr ? control->staged : Dependence();
    }
  }
  if (!isa<BinaryOperator, UnaryOperator>(node)) apply_writes(node);
  return expression != nullptr && !expression->getType().isNull() && is_number(expression->getType()) ? value
                                                                                                      : Dependence();
}

Dependence StagingWalk::evaluate_operator(const Stmt* node) {
  if (const auto* binary = dyn_cast<BinaryOperator>(node)) return evaluate_binary(binary);
  if (const auto* choice = dyn_cast<ConditionalOperator>(node)) {
    Dependence arms;
    const Dependence chooser = branch(
        choice->getCond(), choice, [&] { arms = evaluate(choice->getTrueExpr()); },
        [&] { arms = evaluate(choice->getFalseExpr()) | arms; });
    return chooser | Dependence{arms.source, true};
  }
  if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
    for (const Decl* declaration : declarations->decls()) declare(dyn_cast<VarDecl>(declaration));
    return {};
  }
  if (const auto* block = dyn_cast<StmtExpr>(node)) {
    execute(block->getSubStmt());
    return {};
  }
  if (isa<DeclRefExpr, MemberExpr>(node)) {
    if (const auto key = key_of(cast<Expr>(node))) return fact(*key).staged;
  }

  Dependence value;
  for (const Stmt* child : evaluated_children(node, program_.context())) value = value | evaluate(child);
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(node); element && value) {
    activation_.host_uses.insert({element->getExprLoc(), {"the index of an array", value}});
    return {};
  }
  const auto* unary = dyn_cast<UnaryOperator>(node);
  const auto* conversion = dyn_cast<ImplicitCastExpr>(node);
  if (unary != nullptr && unary->isIncrementDecrementOp()) assign(unary->getSubExpr(), unary, value);
  // This cast is how a tensor gets to a `const&` parameter, a const method or a `return`.
  if (conversion != nullptr && conversion->getCastKind() == CK_NoOp) read_tensor(conversion->getSubExpr());
  if (isa<CXXThrowExpr>(node)) path_ = {};
  return value;
}

Dependence StagingWalk::evaluate_binary(const BinaryOperator* binary) {
  Dependence right;
  const auto evaluate_right = [&] { right = evaluate(binary->getRHS()); };
  if (binary->isLogicalOp()) {
    const Dependence left = binary->getOpcode() == BO_LAnd ? branch(binary->getLHS(), binary, evaluate_right, [] {})
                                                           : branch(binary->getLHS(), binary, [] {}, evaluate_right);
    return {(left | right).source, !left || !right || left.mixed || right.mixed};
  }
  if (binary->isAssignmentOp()) evaluate_right();
  const Dependence left = evaluate(binary->getLHS());
  if (!binary->isAssignmentOp()) evaluate_right();
  const Dependence value = binary->getOpcode() == BO_Assign || binary->isCommaOp() ? right : left | right;
  if (binary->isAssignmentOp()) assign(binary->getLHS(), binary, value);
  return value;
}

Dependence StagingWalk::evaluate_range(const CXXForRangeStmt* loop) {
  evaluate(loop->getRangeInit());
  const auto* call = dyn_cast<CallExpr>(loop->getRangeInit()->IgnoreUnlessSpelledInSource());
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || !program_.in_graph_api(callee) || library_name(callee) != "range") return {};
  for (const Expr* argument : call->arguments()) {
    const Expr* bound = argument->IgnoreUnlessSpelledInSource();
    if (program_.is_tensor(bound->getType()) || evaluate(bound)) return {bound->getExprLoc()};
  }
  return {};
}

Dependence StagingWalk::evaluate_call(const Expr* site) {
  const Operands operands(site);
  if (const auto* call = dyn_cast<CallExpr>(site); call && !call->getDirectCallee()) evaluate(call->getCallee());
  evaluate(operands.object);
  llvm::SmallVector<Dependence, 4> arguments;
  for (const Expr* argument : operands.arguments) arguments.push_back(evaluate(argument));

  Dependence result;
  for (const Call* call : program_.call_graph().calls_at(activation_.function, site)) {
    if (call->kind != Call::Kind::written || call->callee == nullptr || !path_.reachable) continue;
    if (operands.object != nullptr && call->callee->getOverloadedOperator() != OO_Equal) read_tensor(operands.object);
    const bool followed = program_.origin(call->callee) == Origin::user;
    result = result | (followed ? call_user(*call, arguments) : call_library(*call, arguments));
    if (call->callee->isNoReturn()) path_ = {};
  }
  return result;
}

Dependence StagingWalk::call_user(const Call& call, llvm::ArrayRef<Dependence> arguments) {
  std::vector<const VarDecl*> staged_inputs;
  Activation::Entry entry;
  const auto pass = [&](const VarDecl* input, Dependence value) {
    if (!value || !is_number(input->getType())) return;
    staged_inputs.push_back(input);
    entry.argument = entry.argument | value;
  };
  for (const auto [parameter, value] : llvm::zip(call.callee->parameters(), arguments)) pass(parameter, value);
  if (isLambdaCallOperator(call.callee)) {
    for (const LambdaCapture& capture : cast<CXXMethodDecl>(call.callee)->getParent()->captures()) {
      const auto* variable = capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
      if (variable == nullptr) continue;
      // A copy may be older than the variable's present value.
      const bool is_current = capture.getCaptureKind() == LCK_ByRef || variable->getType().isConstQualified();
      if (is_current) pass(variable, fact({variable, nullptr}).staged);
    }
  }
  const Activation* callee = staging_.activate(call.callee, std::move(staged_inputs));
  if (callee == nullptr) return {};
  if (const Region* control = staged_control()) entry.condition = control->staged;
  entry.host_can_skip = llvm::any_of(regions_, [](const Region& region) { return region.host_can_skip; });
  activation_.callees[{&call, callee}] = entry;
  return callee->result ? Dependence{call.at} : Dependence();
}

Dependence StagingWalk::call_library(const Call& call, llvm::ArrayRef<Dependence> arguments) {
  const Expr* object = Operands(call.site).object;
  const std::string name = library_name(call.callee);
  if (object != nullptr && program_.in_graph_api(call.callee)) {
    if (name == "item" || name == "operator bool") return {call.at};
    if (name == "to_vector") activation_.host_uses.insert({call.at, {}});
  }
  Dependence result;
  for (unsigned index = 0; index < arguments.size(); ++index) {
    if (!arguments[index]) continue;
    if (const llvm::StringRef role = host_role(call.callee, index, program_); !role.empty()) {
      activation_.host_uses.insert({call.at, {role, arguments[index]}});
    } else if (program_.origin(call.callee) == Origin::library && !takes_staged_numbers(call.callee)) {
      if (!has_host_effect(call)) activation_.host_uses.insert({call.at, {"", arguments[index], call.callee}});
    } else if (index == 0 || name != "exchange") {
      result = result | arguments[index];
    }
  }
  return result;
}

bool StagingWalk::has_host_effect(const Call& call) const {
  return behaviour_of(call.callee, program_) != Behaviour::pure ||
         llvm::any_of(writes_.at(call.caller, call.site), [&](const Write* write) {
           return write->kind == Write::Kind::structure && writes_.outlives(write->place, call.caller);
         });
}

void StagingWalk::declare(const VarDecl* variable) {
  if (variable == nullptr) return;
  const Dependence value = variable->isConstexpr() ? Dependence() : evaluate(variable->getInit());
  if (!variable->hasLocalStorage() || !path_.reachable) return;
  declared_[variable] = next_variable_++;
  forget(variable, nullptr);
  const bool is_empty = program_.is_tensor(variable->getType()) && is_default_constructed(variable);
  if (is_empty || (value && has_own_value(variable))) {
    set({variable, nullptr}, {variable, value, is_empty ? Fact::Assigned::no : Fact::Assigned::yes});
  }
}

void StagingWalk::assign(const Expr* target, const Stmt* site, Dependence value) {
  const auto key = is_number(target->getType()) ? key_of(target) : std::nullopt;
  if (key) {
    set(*key, {.version = site, .staged = value});
  } else {
    apply_writes(site);
  }
}

void StagingWalk::read_tensor(const Expr* name) {
  const auto* variable = dyn_cast<DeclRefExpr>(name->IgnoreParens());
  if (variable == nullptr) return;
  const Key key{variable->getDecl(), nullptr};
  Fact known = fact(key);
  if (known.assigned != Fact::Assigned::on_some_staged_paths) return;
  activation_.unassigned_reads.insert({variable->getLocation(), {variable->getDecl(), known.staged}});
  // The first read is enough to report.
  known.assigned = Fact::Assigned::yes;
  set(key, known);
}

void StagingWalk::apply_writes(const Stmt* site) {
  if (!path_.reachable) return;
  for (const Write* write : writes_.at(activation_.function, site)) {
    const Decl* root = write->place.declaration();
    if (write->kind == Write::Kind::value) {
      forget(root, site);
      const VarDecl* variable = write->place.variable();
      if (variable != nullptr && is_number(variable->getType())) set({root, nullptr}, {.version = site, .staged = {}});
    }
    const Region* control = write->kind == Write::Kind::structure && !write->is_creation() ? staged_control() : nullptr;
    if (control != nullptr && (write->place.depth > 0 || declared_.lookup(root) < control->first_variable)) {
      activation_.staged_mutations.insert({write, control->staged});
    }
  }
}

void StagingWalk::forget(const Decl* root, const Stmt* site) {
  for (auto slot = slots_.lower_bound({root, nullptr}); slot != slots_.end() && slot->first.first == root; ++slot) {
    path_[slot->second] = {.version = site, .staged = {}, .vague = site != nullptr && slot->first.second != nullptr};
  }
}

std::optional<StagingWalk::Key> StagingWalk::key_of(const Expr* expression) const {
  const FieldDecl* field = nullptr;
  expression = expression->IgnoreParens();
  if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    field = dyn_cast<FieldDecl>(member->getMemberDecl());
    expression = member->getBase()->IgnoreParenImpCasts();
    if (field == nullptr || field->getType()->isReferenceType()) return std::nullopt;
    if (isa<CXXThisExpr>(expression) && !isLambdaCallOperator(activation_.function)) {
      return Key{activation_.function, field};
    }
    if (member->isArrow()) return std::nullopt;
  }
  const auto* name = dyn_cast<DeclRefExpr>(expression);
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  if (variable == nullptr || !has_own_value(variable)) return std::nullopt;
  return Key{variable->getCanonicalDecl(), field};
}

Fact StagingWalk::fact(Key key) const {
  const auto slot = slots_.find(key);
  return slot != slots_.end() ? path_.get(slot->second) : Fact();
}

void StagingWalk::set(Key key, const Fact& value) {
  if (path_.reachable) path_[slots_.try_emplace(key, slots_.size()).first->second] = value;
}

}  // namespace graphlift
