#include "rules/expressions/calls.h"

#include "rules/expressions/function_objects.h"
#include "rules/expressions/host_calls.h"
#include "rules/expressions/indirect_calls.h"
#include "rules/expressions/lambdas.h"
#include "rules/expressions/literals.h"
#include "rules/expressions/orderings.h"
#include "rules/expressions/outside_closures.h"
#include "rules/expressions/variables.h"
#include "rules/functions.h"
#include "rules/library/library_calls.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/scoped_objects.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

CallParts take_apart(const CallExpr* e) {
  CallParts parts{e, e->getDirectCallee(), nullptr, {e->arg_begin(), e->arg_end()}};
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(e)) {
    parts.object = member->getImplicitObjectArgument();
  } else if (isa<CXXOperatorCallExpr>(e) && isa_and_nonnull<CXXMethodDecl>(parts.callee)) {
    if (!cast<CXXMethodDecl>(parts.callee)->isStatic()) parts.object = parts.arguments.front();
    parts.arguments.erase(parts.arguments.begin());
  }
  return parts;
}

/// What to call, and the arguments that go before the written ones.
std::string twin_callee(Twin& twin, const CallParts& parts, std::vector<std::string>& arguments) {
  const auto* method = dyn_cast<CXXMethodDecl>(parts.callee);
  if (method != nullptr && method->getParent()->isLambda()) {
    if (!is_outside_closure(twin.program, parts.object->getType())) {
      if (method->isFunctionTemplateSpecialization()) arguments.push_back(specialisation_tag(method));
      return expression(twin, parts.object).text;
    }
    arguments = captured_objects(twin, method->getParent(), parts.object);
  } else if (parts.object != nullptr) {
    arguments.push_back(cat("gl_::lvalue(", accessed_object(twin, parts.object), ')'));
  }
  return is_dispatched(parts) ? virtual_dispatcher(twin, method) : twin.unit.twin_name(parts.callee);
}

Code twin_call(Twin& twin, const CallParts& parts) {
  const FunctionDecl* callee = parts.callee;
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (callee->isVariadic()) return twin.refuse(parts.call, Refusal::variadic_call);
  if (method != nullptr && method->getParent()->isLambda() && !isLambdaCallOperator(method)) {
    if (method->getParent()->isGenericLambda()) {
      return twin.refuse(parts.call, Refusal::generic_lambda_address);
    }
    return {cat("(&", function_object(twin, method->getParent()->getLambdaCallOperator()).text, ')')};
  }
  if (isa<CXXDestructorDecl>(callee)) {
    return twin.refuse(parts.call, Refusal::destructor_call);
  }
  std::vector<std::string> arguments;
  const std::string target = twin_callee(twin, parts, arguments);
  for (unsigned i = 0; i < parts.arguments.size(); ++i) {
    // The `int` of a postfix operator is among the arguments too.
    arguments.push_back(twin.unit.host_code.takes_unread(callee, i)
                            ? unread_object(twin, parts.arguments[i])
                            : twin_argument(twin, parts.arguments[i], callee->getParamDecl(i)->getType()));
  }
  return twin_result(twin, cat(target, '(', commas(arguments), ')'), callee->getReturnType());
}

Code by_callee(Twin& twin, const CallParts& parts) {
  if (is_host_call(twin.program, parts.call)) return host_call(twin, parts);
  if (std::optional<Code> code = ordering_form(twin, parts)) return *code;
  if (std::optional<Code> code = staged_form(twin, parts)) return *code;
  const Origin origin = twin.program.origin(parts.callee);
  const bool is_users =
      twin.program.has_twin(parts.callee) || (twin.program.in_user_code(parts.callee) && is_dispatched(parts));
  if (is_users) return twin_call(twin, parts);
  if (origin == Origin::opaque && !is_pure(parts.callee)) {
    return twin.refuse(parts.call, Refusal::unseen_body, describe(parts.callee));
  }
  return library_call(twin, parts);
}

}  // namespace

std::string twin_argument(Twin& twin, const Expr* argument, QualType parameter) {
  if (is_scoped(twin.program, parameter)) {
    if (llvm::is_contained(twin.uses.kept_temporaries, argument)) return expression(twin, argument).text;
    if (std::optional<std::string> object = scoped_without_destructor(twin, argument)) return *object;
  }
  if (parameter->isReferenceType()) twin.uses.bound_to_reference = unwrapped(argument);
  return is_held(role_of(twin.program, parameter)) ? held(twin, argument, parameter) : expression(twin, argument).text;
}

std::string forwarded_argument(Twin& twin, const std::string& object, QualType parameter) {
  const QualType value = parameter.getNonReferenceType();
  if (is_scoped(twin.program, parameter)) require_copyable(twin, parameter, twin.position.place);
  if (parameter->isLValueReferenceType() && !value.isConstQualified()) return object;
  const std::string name = value_type_name(twin, value);
  if (is_held(role_of(twin.program, parameter))) return cat("gl_::hold<", name, ">(", object, ')');
  return cat(parameter->isRValueReferenceType() ? "gl_::hold<" : "gl_::bound_to<", name, ">(", object, ").object");
}

Code twin_result(const Twin& twin, const std::string& call, QualType result) {
  const Code code{call, is_staged_result(twin.program, result)};
  if (result->isRValueReferenceType()) return {cat("::std::move(", call, ')')};
  return may_hold_staged_value(twin.program, result) ? code : Code{plain(code)};
}

Code call(Twin& twin, const CallExpr* e) {
  const CallParts parts = take_apart(e);
  if (parts.callee == nullptr) return on_own_line(twin, e, [&] { return pointer_call(twin, e); });
  if (e->isPRValue() && (!twin.program.in_user_code(parts.callee) || twin.program.in_other_library(parts.callee))) {
    if (std::optional<std::string> constant = folded(twin, e)) return {*constant};
  }
  return on_own_line(twin, e, [&] { return by_callee(twin, parts); });
}

}  // namespace graphlift::rules
