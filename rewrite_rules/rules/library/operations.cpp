#include "rules/library/operations.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Sema/Initialization.h>
#include <clang/Sema/Sema.h>

#include "analysis/call_graph.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;
using Builder = llvm::function_ref<ExprResult(Sema&, MultiExprArg)>;

const Expr* resolve(Twin& twin, Expressions operands, QualType placeholder, Builder build) {
  Sema* sema = twin.program.sema();
  if (sema == nullptr) {
    for (const Expr* each : operands) {
      if (!each->getType()->isFunctionType() && !each->getType()->isFunctionPointerType()) expression(twin, each);
    }
    return operand(twin, "gl_unresolved", placeholder);
  }
  // Clang may change the outermost node of an operand, which the user's own syntax tree may share.
  llvm::SmallVector<Expr*, 4> shielded;
  for (const Expr* each : operands) {
    shielded.push_back(new (twin.context) ParenExpr(twin.position.place, twin.position.place, const_cast<Expr*>(each)));
  }
  ExprResult result;
  {
    const Sema::SFINAETrap trap(*sema);
    result = build(*sema, shielded);
    if (trap.hasErrorOccurred()) result = ExprError();
  }
  sema->DiscardCleanupsInEvaluationContext();
  sema->PerformPendingInstantiations();
  if (result.isUsable() && !result.get()->containsErrors()) return result.get();
  return operand(twin, twin.refuse(twin.position.place, Refusal::class_to_library).text, placeholder);
}

/// What `std::invoke` makes of a pointer to a member.
const Expr* resolve_member(Twin& twin, const Expr* member, Expressions arguments) {
  const Expr* object = arguments.front();
  if (std_name(object->getType()) == "reference_wrapper") {
    object =
        operand(twin, expression(twin, object).text + ".get()", part_types(twin.program, object->getType()).front());
  } else if (object->getType()->isPointerType() || is_smart_pointer(object->getType())) {
    object = resolve_operator(twin, UO_Deref, object);
  }
  std::vector<const Expr*> all{object, member};
  llvm::append_range(all, arguments.drop_front());
  return resolve(twin, all, twin.context.IntTy, [&](Sema& sema, MultiExprArg operands) {
    const SourceLocation at = twin.position.place;
    const ExprResult named = sema.BuildBinOp(nullptr, at, BO_PtrMemD, operands[0], operands[1]);
    if (!named.isUsable() || member->getType()->isMemberDataPointerType()) return named;
    return sema.BuildCallExpr(nullptr, named.get(), at, operands.drop_front(2), at);
  });
}

/// One that is constant can have been folded where a default argument or a member's initialiser calls it.
bool may_be_folded(const FunctionDecl* function) {
  return function->isConstexpr() && function->getIdentifier() != nullptr && !function->getReturnType()->isVoidType();
}

}  // namespace

const Expr* operand(Twin& twin, const std::string& text, QualType type, ExprValueKind kind) {
  const auto* made = new (twin.context) OpaqueValueExpr(twin.position.place, type, kind);
  twin.locals.substitutes[made] = kind == VK_XValue ? cat("::std::move(", text, ')') : text;
  return made;
}

const Expr* resolve_operator(Twin& twin, BinaryOperatorKind op, const Expr* left, const Expr* right) {
  return resolve(twin, {left, right}, twin.context.IntTy, [&](Sema& sema, MultiExprArg operands) {
    return sema.BuildBinOp(nullptr, twin.position.place, op, operands[0], operands[1]);
  });
}

const Expr* resolve_operator(Twin& twin, UnaryOperatorKind op, const Expr* argument) {
  return resolve(twin, {argument}, twin.context.IntTy, [&](Sema& sema, MultiExprArg operands) {
    return sema.BuildUnaryOp(nullptr, twin.position.place, op, operands[0]);
  });
}

const Expr* resolve_call(Twin& twin, const Expr* function, Expressions arguments) {
  if (function->getType()->isMemberPointerType()) return resolve_member(twin, function, arguments);
  std::vector<const Expr*> all{function};
  llvm::append_range(all, arguments);
  return resolve(twin, all, twin.context.IntTy, [&](Sema& sema, MultiExprArg operands) {
    return sema.BuildCallExpr(nullptr, operands.front(), twin.position.place, operands.drop_front(),
                              twin.position.place);
  });
}

const Expr* resolve_call(Twin& twin, const FunctionDecl* function, Expressions arguments) {
  const auto* name = new (twin.context) DeclRefExpr(twin.context, const_cast<FunctionDecl*>(function), false,
                                                    function->getType(), VK_LValue, twin.position.place);
  return resolve_call(twin, name, arguments);
}

const Expr* resolve_construction(Twin& twin, QualType type, Expressions arguments) {
  type = type.getUnqualifiedType();
  return resolve(twin, arguments, type, [&](Sema& sema, MultiExprArg operands) {
    return sema.BuildCXXTypeConstructExpr(twin.context.getTrivialTypeSourceInfo(type, twin.position.place),
                                          twin.position.place, operands, twin.position.place,
                                          /*ListInitialization=*/false);
  });
}

const Expr* resolve_conversion(Twin& twin, const Expr* value, QualType type) {
  return resolve(twin, {value}, type.getNonReferenceType(), [&](Sema& sema, MultiExprArg operands) {
    const InitializedEntity target = InitializedEntity::InitializeParameter(twin.context, type, /*Consumed=*/false);
    return sema.PerformCopyInitialization(target, twin.position.place, operands[0]);
  });
}

const Expr* resolve_condition(Twin& twin, const Expr* value) {
  return resolve(twin, {value}, twin.context.BoolTy,
                 [](Sema& sema, MultiExprArg operands) { return sema.PerformContextuallyConvertToBool(operands[0]); });
}

std::string operand_lambda(Twin& twin, const std::string& captures, Expressions like, LambdaBody body) {
  std::vector<std::string> parameters;
  std::vector<const Expr*> operands;
  for (const Expr* each : like) {
    const std::string name = cat("gl_operand", twin.locals.substitutes.size());
    parameters.push_back("auto&& " + name);
    operands.push_back(operand(twin, name, each->getType(), each->isLValue() ? VK_LValue : VK_XValue));
  }
  return cat("[&", captures, "](", commas(parameters), ") mutable -> decltype(auto) { ", body(operands), " }");
}

std::string with_operands(Twin& twin, Expressions arguments, LambdaBody body) {
  std::vector<std::string> texts;
  for (const Expr* argument : arguments) {
    const Code code = expression(twin, argument);
    const bool is_number = code.staged && role_of(twin.program, argument->getType()) == Role::number;
    const std::string text =
        is_number ? cat("gl_::hold<", value_type_name(twin, argument->getType()), ">(", code.text, ')') : code.text;
    texts.push_back(code.staged ? text + ".object" : text);
  }
  return cat("gl_::BoundOperands{", commas(texts), "}.pass_to(", operand_lambda(twin, "", arguments, body), ')');
}

namespace {

/// The `tensors()` of a tree, when all that it does is `return std::tie(a, b);`.
bool only_ties_members(const FunctionDecl* function) {
  const auto* body = dyn_cast_or_null<CompoundStmt>(function->getBody());
  const auto* exit = body != nullptr && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
  const auto* call = exit != nullptr ? dyn_cast_or_null<CallExpr>(exit->getRetValue()) : nullptr;
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  const auto is_member = [](const Expr* e) {
    for (e = e->IgnoreParenImpCasts(); isa<MemberExpr>(e) && !isa<CXXThisExpr>(e);) {
      const auto* member = cast<MemberExpr>(e);
      e = member->getBase()->IgnoreParenImpCasts();
      if (member->isArrow() || member->getMemberDecl()->getType()->isReferenceType())
        return isa<CXXThisExpr>(e) && !member->getMemberDecl()->getType()->isReferenceType();
    }
    return false;
  };
  return function->getNameAsString() == "tensors" && !function->isVirtualAsWritten() && callee != nullptr &&
         callee->getQualifiedNameAsString() == "std::tie" && llvm::all_of(call->arguments(), is_member);
}

}  // namespace

bool require_converted(Twin& twin, const Expr* site, const FunctionDecl* callee, StringRef converted) {
  if (is_pure(callee)) return true;
  // A form that was refused has said why.
  if (converted.contains("gl_refused")) return true;
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const bool is_of_map = method != nullptr && method->getParent()->getName().ends_with("map");
  for (const FunctionDecl* operation : twin.program.call_graph().operations_behind(callee)) {
    // Without a resolver the forms are incomplete. None of them orders a map's keys, though.
    const bool orders_keys = is_of_map && operation->getOverloadedOperator() == OO_Less;
    if (!converted.empty() && twin.program.sema() == nullptr && !orders_keys) continue;
    if (!converted.empty() &&
        (isLambdaCallOperator(operation) || may_be_folded(operation) || only_ties_members(operation) ||
         converted.contains(twin.unit.twin_name(operation) + '('))) {
      continue;
    }
    twin.refuse(site, Refusal::unconverted_operation, describe(operation));
    return false;
  }
  return true;
}

bool runs_own_operations(const Twin& twin, const FunctionDecl* callee) {
  return llvm::any_of(twin.program.call_graph().operations_behind(callee),
                      [](const FunctionDecl* each) { return !isLambdaCallOperator(each); });
}

}  // namespace graphlift::rules
