#include "rules/expressions/function_objects.h"

#include <clang/AST/DeclTemplate.h>

#include "analysis/call_graph.h"
#include "analysis/function_targets.h"
#include "rules/emission/lines.h"
#include "rules/expressions/indirect_calls.h"
#include "rules/expressions/outside_closures.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/names.h"
#include "rules/objects/inspections.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// The operands that a target is called with.
std::vector<const Expr*> parameters_of(Twin& twin, QualType wrapper) {
  std::vector<const Expr*> parameters;
  for (const QualType each : signature_of_wrapper(wrapper)->param_types()) {
    parameters.push_back(operand(twin, cat("gl_argument", parameters.size()), each.getNonReferenceType(),
                                 each->isLValueReferenceType() ? VK_LValue : VK_XValue));
  }
  return parameters;
}

std::string returned(Twin& twin, const Expr* call, QualType wrapper) {
  const QualType result = signature_of_wrapper(wrapper)->getReturnType();
  if (result->isVoidType()) return discarded(twin, call) + "; return;";
  const Expr* value = resolve_conversion(twin, call, result);
  if (result->isReferenceType()) return cat("return (", expression(twin, value).text, ");");
  return cat("return gl_::staged(", held(twin, value, result), ".object);");
}

/// Without those in a function that another target has since brought into the graph.
std::vector<const FunctionTarget*> followed_targets(const Twin& twin, QualType wrapper) {
  std::vector<const FunctionTarget*> targets = twin.program.function_targets().followed(wrapper);
  std::erase_if(targets,
                [&](const FunctionTarget* each) { return role_of(twin.program, each->stored) == Role::closure; });
  return targets;
}

std::optional<std::string> bare_name(Twin& twin, QualType stored) {
  return is_outside_closure(twin.program, stored) ? bare_closure_name(twin, stored->getAsCXXRecordDecl())
                                                  : std::nullopt;
}

std::string target_name(Twin& twin, QualType stored) {
  const std::optional<std::string> bare = bare_name(twin, stored);
  return bare ? *bare : type_name(twin, stored);
}

std::string target_case(Twin& twin, const FunctionTarget& target) {
  const std::string found =
      cat("if (auto* gl_target = gl_::target_of<gl_twins, ", target_name(twin, target.stored), ">(gl_function)");
  const std::vector<const Expr*> arguments = parameters_of(twin, target.wrapper);
  const auto calling = [&](const Expr* call) { return cat(") { ", returned(twin, call, target.wrapper), " } "); };
  if (target.function != nullptr) {
    const std::string test =
        cat("; gl_target != nullptr && *gl_target == &", function_object(twin, target.function).text);
    if (!isLambdaCallOperator(target.function))
      return found + test + calling(resolve_call(twin, target.function, arguments));
    const Expr* closure = operand(twin, "", type_of(cast<CXXMethodDecl>(target.function)->getParent()));
    return found + test + calling(resolve_call(twin, closure, arguments));
  }
  const Expr* object = operand(
      twin, bare_name(twin, target.stored) ? inspected("*gl_target") + ".view()" : "(*gl_target)", target.stored);
  if (std_name(target.stored) == "reference_wrapper") {
    const auto* wrapper = cast<ClassTemplateSpecializationDecl>(target.stored->getAsCXXRecordDecl());
    object = operand(twin, inspected("*gl_target") + ".get()", wrapper->getTemplateArgs()[0].getAsType());
  }
  return found + calling(resolve_call(twin, object, arguments));
}

std::string obstacles_of(const Twin& twin, QualType wrapper) {
  const SourceManager& sources = twin.program.sources();
  std::string text;
  for (const FunctionTarget* target : twin.program.function_targets().left_out(wrapper)) {
    const PresumedLoc place = sources.getPresumedLoc(sources.getExpansionLoc(target->at));
    if (place.isValid())
      text += cat("\n  the one at ", place.getFilename(), ':', place.getLine(), " is refused: ", target->obstacle);
  }
  return quoted(text);
}

/// The start of a call, up to its first argument.
std::string dispatcher(Twin& caller, QualType wrapper) {
  std::string own_call = cat("gl_::call_function<::std::bad_function_call>(", obstacles_of(caller, wrapper), ", ");
  const std::vector<const FunctionTarget*> targets = followed_targets(caller, wrapper);
  if (targets.empty()) return own_call;
  Twin twin(caller.unit, caller.function);
  twin.position = {.place = caller.position.place, .line = caller.line_of(caller.position.place)};
  std::vector<std::string> parameters{cat("const ", value_type_name(twin, wrapper), "& gl_function")},
      names{"gl_function"};
  const auto [entry, is_new] =
      twin.unit.dispatchers.try_emplace(parameters[0], cat("gl_call_", twin.unit.dispatchers.size()));
  const std::string name = entry->second;
  if (!is_new) return name + '(';
  const FunctionProtoType* signature = signature_of_wrapper(wrapper);
  for (const QualType each : signature->param_types()) {
    names.push_back(cat("gl_argument", names.size() - 1));
    parameters.push_back(cat(type_name(twin, each.getNonReferenceType()), "& ", names.back()));
  }
  std::string cases;
  for (const FunctionTarget* target : targets) cases += target_case(twin, *target);
  const SourceManager& sources = twin.program.sources();
  twin.unit.members += cat(line_directive(sources, sources.getExpansionLoc(twin.position.place), true),
                           "static gl_::Staged<", value_type_name(twin, signature->getReturnType()), "> ", name, '(',
                           commas(parameters), ") { ", cases, "return ", own_call, commas(names), "); }");
  return name + '(';
}

Code call_of(Twin& twin, const CallParts& parts, QualType wrapper) {
  std::vector<std::string> arguments{accessed_object(twin, parts.object)};
  for (const auto& [argument, parameter] : llvm::zip(parts.arguments, parts.callee->parameters())) {
    const QualType type = parameter->getType();
    if (is_scoped(twin.program, type)) require_copyable(twin, type, argument->getExprLoc());
    arguments.push_back(cat("gl_::lvalue(", twin_argument(twin, argument, type),
                            is_held(role_of(twin.program, type)) ? ".object)" : ")"));
  }
  return twin_result(twin, cat(dispatcher(twin, wrapper), commas(arguments), ')'), parts.callee->getReturnType());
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

std::vector<std::string> target_types(Twin& twin, QualType wrapper) {
  std::vector<std::string> names;
  for (const FunctionTarget* target : followed_targets(twin, wrapper)) {
    const QualType type = target->stored;
    const bool is_stateless =
        type->isPointerType() || (!std_name(type).empty() && type->getAsCXXRecordDecl()->isEmpty());
    // A copy of the function copies it.
    if (!is_stateless) require_copyable(twin, type, twin.position.place);
    if (const std::string name = target_name(twin, type); !llvm::is_contained(names, name)) names.push_back(name);
  }
  return names;
}

std::string make_function_object(Twin& twin, QualType type, const Expr* source) {
  const std::string name = value_type_name(twin, type);
  require_walkable(twin, type, twin.position.place);
  if (source == nullptr || source->getType()->isNullPtrType()) return cat("gl_::Held<", name, ">()");
  if (twin.context.hasSameUnqualifiedType(type, source->getType())) return held(twin, source, type);
  if (!is_callable(twin, source) || is_function_object(source->getType())) {
    return twin.refuse(source, Refusal::odd_function_target).text;
  }
  const Callable target = callable(twin, source, Ownership::copy);
  const auto body = [&](Expressions arguments) {
    return returned(twin, resolve_call(twin, target.function, arguments), type);
  };
  return cat("gl_::Held<", name, ">(gl_::make_function<", name, ">(",
             operand_lambda(twin, target.capture, parameters_of(twin, type), body), "))");
}

std::optional<Code> function_object_form(Twin& twin, const CallParts& parts) {
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  if (parts.object == nullptr) {
    if (op != OO_EqualEqual || !is_function_object(parts.arguments[0]->getType()) || !parts.callee->isInStdNamespace())
      return std::nullopt;
    return Code{cat("!static_cast<bool>(", expression(twin, parts.arguments[0]).text, ')')};
  }
  const QualType type = object_type(twin, parts);
  if (!is_function_object(type) || !require_walkable(twin, type, parts.call->getExprLoc())) return std::nullopt;
  if (op == OO_Call) return call_of(twin, parts, type);
  const std::string object = accessed_object(twin, parts.object);
  if (isa<CXXConversionDecl>(parts.callee)) return Code{cat("static_cast<bool>(", object, ')')};
  if (op != OO_Equal) return twin.refuse(parts.call, Refusal::function_object_method, describe(parts.callee));
  return Code{cat("gl_::whole(", object, ") = ", make_function_object(twin, type, parts.arguments[0]))};
}

}  // namespace graphlift::rules
