#include "rules/expressions/operand_effects.h"

#include "analysis/library/collectives.h"
#include "analysis/library/eigen.h"
#include "analysis/library/library_calls.h"
#include "analysis/types.h"
#include "analysis/walk.h"
#include "rules/objects/tracking.h"
#include "rules/twin.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;
using Level = OperandEffects::Level;

/// A variable, `this` or a field of one, whose address no other operand can change.
bool is_fixed_address(const Expr* e) {
  e = unwrapped(e);
  if (const auto* cast = dyn_cast<ImplicitCastExpr>(e)) {
    return cast->getCastKind() != CK_LValueToRValue && is_fixed_address(cast->getSubExpr());
  }
  if (const auto* member = dyn_cast<MemberExpr>(e)) return is_fixed_address(member->getBase());
  return isa<DeclRefExpr, CXXThisExpr, StringLiteral, PredefinedExpr>(e);
}

bool is_part_of_local(const Program& program, const Expr* e) {
  e = unwrapped(e)->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(e)) {
    return !member->isArrow() && !member->getMemberDecl()->getType()->isReferenceType() &&
           is_part_of_local(program, member->getBase());
  }
  if (const auto* element = dyn_cast<CXXOperatorCallExpr>(e); element && element->getOperator() == OO_Subscript) {
    const QualType type = element->getArg(0)->getType();
    return (program.is_tensor(type) || llvm::is_contained({"vector", "array"}, std_name(type))) &&
           is_part_of_local(program, element->getArg(0));
  }
  const auto* name = dyn_cast<DeclRefExpr>(e);
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable != nullptr && variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
         !name->refersToEnclosingVariableOrCapture();
}

/// Whether the function takes an object that is not `const` only to give access to it.
bool only_gives_access(const FunctionDecl* callee) {
  if (const auto* method = dyn_cast<CXXMethodDecl>(callee); in_eigen(callee))
    return method == nullptr || !writes_coefficients(method);
  if (llvm::is_contained({OO_Subscript, OO_Star, OO_Arrow}, callee->getOverloadedOperator())) {
    const auto* method = dyn_cast<CXXMethodDecl>(callee);
    return method == nullptr || !method->getParent()->getName().ends_with("map");
  }
  return llvm::is_contained({"at", "front", "back", "begin", "end", "value", "get", "data", "forward", "move", "tie"},
                            callee->getNameAsString()) &&
         callee->getNumParams() <= 1;
}

/// Whether the op can fail for the values of its operands, and not only for their shapes.
bool checks_values(const FunctionDecl* op) {
  const auto* space = dyn_cast<NamespaceDecl>(op->getDeclContext());
  const bool is_of_linalg = space != nullptr && space->getName() == "linalg";
  return llvm::is_contained({OO_Subscript, OO_Call, OO_Slash, OO_Percent}, op->getOverloadedOperator()) ||
         llvm::is_contained({"take", "take_along_axis", "scatter_add", "narrow", "solve", "cholesky", "stack", "range",
                             "mod", "floor_divide", "put_along_axis", "bincount", "repeat", "arange", "front", "back"},
                            op->getNameAsString()) ||
         is_of_linalg;
}

}  // namespace

Level OperandEffects::of(const Expr* operand) {
  if (is_fixed_address(operand)) return Level::none;
  const Level level = of_tree(operand, false);
  const Expr* value = unwrapped(operand);
  const auto* lambda = dyn_cast<LambdaExpr>(value);
  const auto copies = [](const LambdaCapture& capture) { return capture.getCaptureKind() == LCK_ByCopy; };
  const auto* by_default = dyn_cast<CXXDefaultArgExpr>(operand);
  if (level == Level::reads && ((lambda != nullptr && llvm::none_of(lambda->captures(), copies)) ||
                                (by_default != nullptr && !program_.in_user_code(by_default->getParam())))) {
    return Level::none;
  }
  const bool is_constant = level == Level::reads && value->isPRValue() && !value->isValueDependent() &&
                           !isa<BinaryOperator>(value) && value->isEvaluatable(program_.context());
  return is_constant ? Level::none : level;
}

Level OperandEffects::of_tree(const Stmt* root, bool in_callee) {
  if (const auto known = operands_.find(root); !in_callee && known != operands_.end()) return known->second;
  Level level = of_node(root, in_callee);
  for (const Stmt* child : evaluated_children(root, program_.context())) {
    level = std::max(level, of_tree(child, in_callee));
  }
  if (!in_callee) operands_[root] = level;
  return level;
}

Level OperandEffects::of_node(const Stmt* node, bool in_callee) {
  const auto write_to = [&](const Expr* target) {
    return in_callee && is_part_of_local(program_, target) ? Level::reads : Level::writes;
  };
  if (const auto* binary = dyn_cast<BinaryOperator>(node); binary != nullptr && binary->isAssignmentOp()) {
    return write_to(binary->getLHS());
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(node); unary != nullptr && unary->isIncrementDecrementOp()) {
    return write_to(unary->getSubExpr());
  }
  if (isa<CXXThrowExpr>(node)) return Level::throws;
  if (const auto* e = dyn_cast<Expr>(node); e != nullptr && e->isPRValue() && is_scoped(program_, e->getType())) {
    return Level::writes;
  }
  if (const auto* made = dyn_cast<CXXConstructExpr>(node)) {
    return program_.origin(made->getConstructor()) == Origin::user ? of_function(made->getConstructor()) : Level::reads;
  }
  const auto* call = dyn_cast<CallExpr>(node);
  if (call == nullptr) return Level::reads;
  const FunctionDecl* callee = call->getDirectCallee();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (callee == nullptr || (method != nullptr && method->isVirtual())) return Level::writes;
  const Origin origin = program_.origin(callee);
  if (origin == Origin::opaque) return is_pure(callee) ? Level::throws : Level::writes;
  return origin == Origin::user ? of_function(callee) : of_library_call(call, in_callee);
}

Level OperandEffects::of_function(const FunctionDecl* function) {
  function = representative(function);
  // A recursive call finds this entry.
  if (const auto [entry, is_new] = functions_.try_emplace(function, Level::writes); !is_new) return entry->second;
  Level level = function->getBody() != nullptr ? of_tree(function->getBody(), true) : Level::writes;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
    for (const CXXCtorInitializer* each : constructor->inits()) level = std::max(level, of_tree(each->getInit(), true));
  }
  return functions_[function] = level;
}

Level OperandEffects::of_library_call(const CallExpr* call, bool in_callee) const {
  const FunctionDecl* callee = call->getDirectCallee();
  const std::string name = callee->getNameAsString();
  const bool is_api = program_.in_graph_api(callee);
  // A `Variable` is written through a `const` handle.
  if (is_api && (llvm::is_contained({"print", "host_call", "host_value", "trace_time", "assign"}, name) ||
                 is_collective(callee) || graph_name(program_, call->getType()) == "Variable")) {
    return Level::writes;
  }
  std::vector<const Expr*> operands(call->arg_begin(), call->arg_end());
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(call)) operands.push_back(member->getImplicitObjectArgument());
  const bool assigns = CXXOperatorCallExpr::isAssignmentOp(callee->getOverloadedOperator());
  const auto may_be_written = [&](const Expr* each) {
    const QualType type = each->getType();
    if (type->isFunctionType() || std_name(type) == "function" || role_of(program_, type) == Role::closure) return true;
    if (only_gives_access(callee) || indexes_tensor(callee, program_)) return false;
    if (is_iterator(type) || (type->isPointerType() && !type->getPointeeType().isConstQualified())) return true;
    const bool is_target = each->isLValue() || (assigns && each == operands.front());
    return is_target && !type.isConstant(program_.context()) && !(in_callee && is_part_of_local(program_, each));
  };
  if (llvm::any_of(operands, may_be_written)) return Level::writes;
  const bool checks =
      llvm::is_contained({"at", "value", "check"}, name) || callee->isNoReturn() || (is_api && checks_values(callee));
  return checks ? Level::throws : Level::reads;
}

}  // namespace graphlift::rules
