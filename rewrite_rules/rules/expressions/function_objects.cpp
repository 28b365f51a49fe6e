#include "rules/expressions/function_objects.h"

#include <clang/AST/DeclTemplate.h>

#include "analysis/call_graph.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

const FunctionProtoType* signature_of(QualType type) {
  const auto* instance = cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return instance->getTemplateArgs()[0].getAsType()->castAs<FunctionProtoType>();
}

}  // namespace

bool is_function_object(QualType type) { return std_name(type) == "function"; }

bool is_callers_function(const Twin& twin, const ValueDecl* variable) {
  if (!is_function_object(variable->getType().getNonReferenceType())) return false;
  const auto* parameter = dyn_cast<ParmVarDecl>(variable);
  const auto* owner = dyn_cast<FunctionDecl>(variable->getDeclContext());
  if (owner == nullptr) return false;
  if (parameter != nullptr && twin.unit.host_code.takes_unread(owner, parameter->getFunctionScopeIndex())) return true;
  return owner->hasBody() && !twin.program.call_graph().functions().contains(representative(owner));
}

std::string function_object_type(Twin& twin, QualType type) {
  std::vector<std::string> parameters;
  for (const QualType each : signature_of(type)->param_types()) {
    parameters.push_back(type_name(twin, each.getNonReferenceType()) + "&");
  }
  return cat("::std::function<gl_::Staged<", type_name(twin, signature_of(type)->getReturnType()), ">(",
             commas(parameters), ")>");
}

Code make_function_object(Twin& twin, const CXXConstructExpr* e) {
  const std::string name = function_object_type(twin, e->getType());
  const Expr* source = e->getNumArgs() > 0 ? e->getArg(0) : nullptr;
  if (source == nullptr || source->getType()->isNullPtrType()) return {name + "()"};
  if (e->getConstructor()->isCopyOrMoveConstructor()) return {cat(name, '(', expression(twin, source).text, ')')};
  if (!is_callable(twin, source) || is_function_object(source->getType())) {
    return twin.refuse(e, Refusal::odd_function_target);
  }
  const Callable target = callable(twin, source, Ownership::copy);
  const QualType result = signature_of(e->getType())->getReturnType();
  std::vector<const Expr*> parameters;
  for (const QualType each : signature_of(e->getType())->param_types()) {
    parameters.push_back(
        operand(twin, "", each.getNonReferenceType(), each->isLValueReferenceType() ? VK_LValue : VK_XValue));
  }
  const auto body = [&](Expressions arguments) {
    const Expr* call = resolve_call(twin, target.function, arguments);
    if (result->isVoidType()) return discarded(twin, call) + ';';
    const Expr* value = resolve_conversion(twin, call, result);
    if (result->isReferenceType()) return cat("return (", expression(twin, value).text, ");");
    return cat("return gl_::staged(", held(twin, value, result), ".object);");
  };
  return {cat(name, '(', operand_lambda(twin, target.capture, parameters, body), ')')};
}

Code function_object_method(Twin& twin, const CallParts& parts) {
  const std::string object = accessed_object(twin, parts.object);
  if (isa<CXXConversionDecl>(parts.callee)) return {cat("static_cast<bool>(", object, ')')};
  if (parts.callee->getOverloadedOperator() != OO_Call) {
    return twin.refuse(parts.call, Refusal::changed_function_object);
  }
  std::vector<std::string> arguments;
  for (const auto& [argument, parameter] : llvm::zip(parts.arguments, parts.callee->parameters())) {
    const QualType type = parameter->getType();
    arguments.push_back(cat("gl_::lvalue(", twin_argument(twin, argument, type),
                            is_held(role_of(twin.program, type)) ? ".object)" : ")"));
  }
  return twin_result(twin, cat(object, '(', commas(arguments), ')'), parts.callee->getReturnType());
}

}  // namespace graphlift::rules
