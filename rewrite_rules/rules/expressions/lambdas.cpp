#include "rules/expressions/lambdas.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/Support/SaveAndRestore.h>

#include "analysis/call_graph.h"
#include "rules/expressions/calls.h"
#include "rules/expressions/outside_closures.h"
#include "rules/expressions/variables.h"
#include "rules/functions.h"
#include "rules/host_code.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_written(const FunctionDecl* specialisation) { return specialisation->hasBody() && specialisation->isUsed(); }

/// Null for a generic lambda that is called in several ways, or in none.
const FunctionDecl* only_body(const CXXRecordDecl* closure) {
  const FunctionTemplateDecl* generic = closure->getDependentLambdaCallOperator();
  if (generic == nullptr) return closure->getLambdaCallOperator();
  std::vector<const FunctionDecl*> used;
  llvm::copy_if(generic->specializations(), std::back_inserter(used), is_written);
  return used.size() == 1 ? used.front() : nullptr;
}

std::string head_and_body(Twin& twin, const FunctionDecl* call_operator, bool is_mutable) {
  const Signature signature = signature_of(twin, call_operator);
  std::string body = body_of(twin, call_operator);
  const auto copies_object = [](const LambdaCapture& capture) { return capture.getCaptureKind() == LCK_StarThis; };
  if (llvm::any_of(cast<CXXMethodDecl>(call_operator)->getParent()->captures(), copies_object)) {
    body = cat("{ auto& gl_self = gl_own_self.object; ", body, " }");
  }
  return cat('(', commas(signature.parameters), is_mutable ? ") mutable -> " : ") -> ", signature.result, ' ', body);
}

std::string copy_of_object(Twin& twin, const LambdaExpr* e, const LambdaCapture& capture) {
  const Expr* copy = *std::next(e->capture_init_begin(), &capture - e->capture_begin());
  return held(twin, copy, copy->getType());
}

std::string forwarding_lambda(Twin& twin, const FunctionDecl* target, const std::string& capture,
                              const std::string& callee, std::vector<std::string> arguments) {
  std::vector<std::string> parameters;
  for (const ParmVarDecl* parameter : target->parameters()) {
    const std::string name = cat("gl_argument", parameters.size());
    parameters.push_back("auto&& " + name);
    arguments.push_back(forwarded_argument(twin, name, parameter->getType()));
  }
  return cat("[&", capture, "](", commas(parameters), ") mutable -> decltype(auto) { return ", callee, '(',
             commas(arguments), "); }");
}

/// The references that the lambda captures by copy as GCC sees it, though their address is a constant.
llvm::SetVector<const VarDecl*> constant_references(const Twin& twin, const LambdaExpr* e) {
  llvm::SetVector<const VarDecl*> found;
  visit_text(e->getBody(), [&](const Stmt* node) {
    const auto* name = dyn_cast<DeclRefExpr>(node);
    const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (variable == nullptr || !variable->getType()->isReferenceType() || !variable->hasLocalStorage() ||
        variable->isConstexpr() || name->isNonOdrUse() != NOUR_Constant || !twin.locals.variables.contains(variable) ||
        e->getCallOperator()->Encloses(variable->getDeclContext())) {
      return true;
    }
    const auto* listed = llvm::find_if(e->captures(), [&](const LambdaCapture& capture) {
      return capture.capturesVariable() && capture.getCapturedVar() == variable;
    });
    const bool is_copied =
        listed != e->capture_end() ? listed->getCaptureKind() == LCK_ByCopy : e->getCaptureDefault() == LCD_ByCopy;
    if (is_copied && is_walkable(twin.program, variable->getType().getNonReferenceType())) found.insert(variable);
    return true;
  });
  return found;
}

}  // namespace

std::string capture_list(Twin& twin, const LambdaExpr* e, llvm::DenseSet<const ValueDecl*>& held_inside) {
  std::string text = "&";
  const llvm::SetVector<const VarDecl*> references = constant_references(twin, e);
  for (const VarDecl* reference : references) {
    const QualType type = reference->getType().getNonReferenceType();
    if (is_held(role_of(twin.program, type))) require_copyable(twin, type, e->getBeginLoc());
    text +=
        cat(", ", local_name(reference), " = gl_::captured_constant_reference(", local_object(twin, reference), ')');
    held_inside.insert(reference);
  }
  for (const LambdaCapture& capture : e->captures()) {
    if (capture.getCaptureKind() == LCK_StarThis) text += ", gl_own_self = " + copy_of_object(twin, e, capture);
    if (!capture.capturesVariable() || references.contains(dyn_cast<VarDecl>(capture.getCapturedVar()))) continue;
    const ValueDecl* variable = capture.getCapturedVar();
    const bool is_new = e->isInitCapture(&capture);
    if (!is_new && (capture.getCaptureKind() == LCK_ByRef || !twin.locals.variables.contains(variable))) continue;

    const Expr* initial = is_new ? cast<VarDecl>(variable)->getInit() : nullptr;
    const QualType type = variable->getType().getNonReferenceType();
    const bool by_reference = is_new && variable->getType()->isReferenceType();
    const bool holds = !by_reference && is_held(role_of(twin.program, type));
    std::string value;
    if (holds && initial != nullptr) {
      value = held(twin, initial, type);
    } else if (holds) {
      require_copyable(twin, type, capture.getLocation());
      value = cat("gl_::hold<", value_type_name(twin, type), ">(", local_object(twin, variable), ')');
    } else {
      if (role_of(twin.program, type) == Role::other) require_walkable(twin, type, capture.getLocation());
      value = initial != nullptr ? expression(twin, initial).text : local_object(twin, variable);
    }
    text += cat(by_reference ? ", &" : ", ", local_name(variable), " = ", value);
    twin.locals.variables.insert(variable);
    if (holds) held_inside.insert(variable);
  }
  return text;
}

const FunctionDecl* callable_target(const Twin& twin, const Expr* callable) {
  if (const auto* name = dyn_cast<DeclRefExpr>(unwrapped(callable)->IgnoreParenImpCasts())) {
    const auto* function = dyn_cast<FunctionDecl>(name->getDecl());
    if (function != nullptr) return twin.program.origin(function) == Origin::user ? function : nullptr;
  }
  const CXXRecordDecl* closure = callable->getType()->getAsCXXRecordDecl();
  return closure != nullptr && closure->isLambda() ? only_body(closure) : nullptr;
}

std::string adapted(Twin& twin, const Expr* callable, Ownership ownership) {
  const FunctionDecl* target = callable_target(twin, callable);
  std::string capture, callee;
  std::vector<std::string> arguments;
  if (role_of(twin.program, callable->getType()) == Role::closure) {
    callee = "gl_function";
    const bool is_named = ownership == Ownership::borrow && as_written(callable)->isLValue();
    capture = cat(is_named ? ", &" : ", ", "gl_function = ", expression(twin, as_written(callable)).text);
    if (target->isFunctionTemplateSpecialization()) arguments.push_back(specialisation_tag(target));
  } else {
    callee = twin.unit.twin_name(target);
    const Expr* object = unwrapped(callable);
    if (const auto* copy = dyn_cast<CXXConstructExpr>(object)) object = copy->getArg(0);
    if (isLambdaCallOperator(target))
      arguments = captured_objects(twin, object->getType()->getAsCXXRecordDecl(), object);
  }
  return forwarding_lambda(twin, target, capture, callee, std::move(arguments));
}

const CXXMethodDecl* only_call_operator(const Twin& twin, QualType type) {
  const CXXRecordDecl* record = user_class(twin.program, type);
  std::vector<const CXXMethodDecl*> found;
  for (const FunctionDecl* function : twin.program.call_graph().functions()) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    if (method != nullptr && method->getOverloadedOperator() == OO_Call &&
        declaresSameEntity(method->getParent(), record)) {
      found.push_back(method);
    }
  }
  return found.size() == 1 && !found.front()->isVirtual() ? found.front() : nullptr;
}

std::string adapted_object(Twin& twin, const Expr* object, const CXXMethodDecl* method) {
  const std::string capture = cat(", &gl_object = gl_::lvalue(", accessed_object(twin, object), ')');
  return forwarding_lambda(twin, method, capture, twin.unit.twin_name(method), {"gl_object"});
}

std::string specialisation_tag(const FunctionDecl* call_operator) {
  int position = 0;
  for (const FunctionDecl* each : call_operator->getPrimaryTemplate()->specializations()) {
    if (declaresSameEntity(each, call_operator)) break;
    ++position;
  }
  return cat("gl_::Entry<", position, ">()");
}

bool is_twins_lambda(const Program& program, QualType type) {
  return role_of(program, type) == Role::closure && type->getAsCXXRecordDecl()->isLambda();
}

std::string named_lambda_type(Twin& twin, QualType type) {
  const CXXRecordDecl* closure = type->getAsCXXRecordDecl();
  const FunctionDecl* call = only_body(closure);
  // What follows a reference through moves ends with the function.
  const auto is_borrowed = [&](const LambdaCapture& capture) {
    return capture.getCaptureKind() == LCK_ByRef && twin.locals.borrowed.contains(capture.getCapturedVar());
  };
  if (call == nullptr || llvm::any_of(closure->captures(), is_borrowed)) {
    return twin.refuse(closure->getLocation(), Refusal::odd_closure_result).text;
  }
  const Signature signature = signature_of(twin, call);
  std::vector<std::string> parameters = signature.parameters;
  if (llvm::any_of(parameters, [](StringRef each) { return each.starts_with("auto"); })) {
    return twin.refuse(closure->getLocation(), Refusal::odd_closure_result).text;
  }
  if (closure->isGenericLambda())
    parameters.insert(parameters.begin(), StringRef(specialisation_tag(call)).drop_back(2).str());
  return cat("gl_::TwinLambda<", signature.result, '(', commas(parameters), ")>");
}

Code lambda(Twin& twin, const LambdaExpr* e) {
  if (is_outside_closure(twin.program, e->getType())) {
    return twin.refuse(e, Refusal::lambda_in_default);
  }
  llvm::DenseSet<const ValueDecl*> held_inside = twin.locals.held_captures;
  const std::string captures = capture_list(twin, e, held_inside);
  const llvm::SaveAndRestore held_outside(twin.locals.held_captures, held_inside);
  const llvm::SaveAndRestore<const Expr*> own_text(twin.position.default_user, nullptr);
  const FunctionTemplateDecl* generic = e->getDependentCallOperator();
  if (generic == nullptr) return {cat('[', captures, ']', head_and_body(twin, e->getCallOperator(), e->isMutable()))};

  std::string cases;
  for (const FunctionDecl* each : generic->specializations()) {
    if (!is_written(each)) continue;
    cases +=
        cat("if constexpr (::std::is_same_v<decltype(gl_which), decltype(", specialisation_tag(each), ")>) return [&]",
            head_and_body(twin, each, false), "(static_cast<decltype(gl_arguments)>(gl_arguments)...); ");
  }
  return {cat('[', captures, "](auto gl_which, auto&&... gl_arguments) ", e->isMutable() ? "mutable " : "",
              "-> decltype(auto) { ", cases, '}')};
}

}  // namespace graphlift::rules
