#include "rules/expressions/indirect_calls.h"

#include <clang/AST/ASTLambda.h>

#include "analysis/call_graph.h"
#include "analysis/clang_versions.h"
#include "analysis/library/library_table.h"
#include "rules/emission/instances.h"
#include "rules/emission/lines.h"
#include "rules/functions.h"
#include "rules/library/operations.h"
#include "rules/names.h"
#include "rules/objects/inspections.h"
#include "rules/objects/tracking.h"
#include "rules/objects/walks.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string write_dispatcher(Twin& twin, const Signature& signature, const std::string& first,
                             const std::string& cases) {
  std::vector<std::string> parameters = signature.parameters;
  parameters.insert(parameters.begin(), first);
  const std::string rest = cat('(', commas(parameters), ") { ", cases, "gl_::fail_unseen_target(); }");
  const auto [entry, is_new] =
      twin.unit.dispatchers.try_emplace(rest, cat("gl_dispatch_", twin.unit.dispatchers.size()));
  if (is_new) {
    const SourceManager& sources = twin.program.sources();
    twin.unit.members += cat(line_directive(sources, sources.getExpansionLoc(twin.position.place), true), "static ",
                             signature.result, ' ', entry->second, rest);
  }
  return entry->second;
}

std::string math_call(const Twin& caller, const FunctionDecl* target, const Signature& signature) {
  Twin twin(caller.unit, caller.function);
  twin.position = {.place = caller.position.place, .line = caller.line_of(caller.position.place)};
  std::vector<const Expr*> arguments;
  for (const auto& [held, parameter] : llvm::zip(signature.parameters, target->parameters()))
    arguments.push_back(operand(twin, cat(StringRef(held).rsplit(' ').second, ".object"), parameter->getType()));
  return number(twin, resolve_call(twin, target, arguments));
}

/// A library function's arguments are made known, and its result is taken as it is.
std::string unconverted_call(Twin& twin, const FunctionDecl* target, const Signature& signature) {
  if (math_function(target)) return math_call(twin, target, signature);
  std::vector<std::string> arguments = forwarded(signature.parameters);
  for (const auto& [argument, parameter] : llvm::zip(arguments, target->parameters())) {
    const QualType type = parameter->getType();
    if (!is_held(role_of(twin.program, type.getNonReferenceType()))) continue;
    const bool is_written = type->isReferenceType() && !type.getNonReferenceType().isConstQualified();
    argument = cat(is_written                ? "gl_::mutated("
                   : type->isReferenceType() ? "gl_::synced("
                                             : "gl_::host(",
                   argument, ')');
  }
  return cat("static_cast<", signature.result, ">(gl_target(", commas(arguments), "))");
}

}  // namespace

std::optional<std::string> lambda_address(Twin& twin, const CXXMethodDecl* call) {
  const CXXRecordDecl* closure = call->getParent();
  const auto* outer = dyn_cast_or_null<FunctionDecl>(closure->getParentFunctionOrMethod());
  const Instance place = instance_of(twin, outer, twin.unit.number_of(closure->getLocation()), true);
  if (!place.in_twin ||
      !twin.unit.edits.wrap({closure->getLocation(), call->getBody()->getEndLoc()},
                            cat("gl_::linked<", place.in_original, ", gl_::kAddressed>([] { return "), "; })")) {
    return std::nullopt;
  }
  return cat("gl_::address_of_lambda<", *place.in_twin, ", ",
             type_name(twin, closure->getLambdaStaticInvoker()->getType()), "*>()");
}

bool is_dispatched(const CallParts& parts) {
  const auto* method = dyn_cast<CXXMethodDecl>(parts.callee);
  if (method == nullptr || !method->isVirtual()) return false;
  const auto* member = dyn_cast<MemberExpr>(parts.call->getCallee()->IgnoreParens());
  if (member != nullptr && member->hasQualifier()) return false;
  return method->getDevirtualizedMethod(parts.object, /*IsAppleKext=*/false) != method;
}

std::string virtual_dispatcher(Twin& twin, const CXXMethodDecl* method) {
  const SourceLocation at = twin.position.place;
  const Signature signature = signature_of(twin, method);
  twin.position.place = at;
  const QualType self = method->getFunctionObjectParameterType();
  std::vector<std::string> arguments = forwarded(signature.parameters);
  arguments.insert(arguments.begin(), "*gl_object");
  std::string cases = require_walkable(twin, self, at) ? inspected("gl_self") + "; " : "";
  for (const CXXRecordDecl* record : dynamic_types(twin, method->getParent())) {
    const CXXMethodDecl* target = method->getCorrespondingMethodInClass(record);
    if (target == nullptr || !twin.program.has_twin(target)) continue;
    const std::string call = cat(twin.unit.twin_name(target), '(', commas(arguments), ')');
    const bool is_covariant = method->getReturnType()->isPointerType();
    cases += cat("if (auto* gl_object = gl_::as_exactly<", self.isConstQualified() ? "const " : "",
                 type_name(twin, type_of(record)), ">(gl_self)) return ",
                 is_covariant ? cat(signature.result, "(gl_::host(", call, "))") : call, "; ");
  }
  return write_dispatcher(twin, signature, type_name(twin, self) + "& gl_self", cases);
}

Code function_object(Twin& twin, const FunctionDecl* function) {
  if (isLambdaCallOperator(function) && !function->isFunctionTemplateSpecialization()) {
    if (const std::optional<std::string> address = lambda_address(twin, cast<CXXMethodDecl>(function)))
      return {cat("(*", *address, ')')};
  }
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  std::optional<std::string> name = try_qualified_name(twin, function);
  std::optional<std::string> arguments = "";
  if (const TemplateArgumentList* list = function->getTemplateSpecializationArgs()) {
    arguments = try_template_arguments(twin, list->asArray());
  }
  if (!name || !arguments ||
      (method != nullptr && (!method->isStatic() || method->getParent()->isLocalClass() != nullptr))) {
    return twin.refuse(twin.position.place, Refusal::odd_function_address, describe(function));
  }
  return {cat("(*static_cast<", type_name(twin, function->getType()), "*>(&", *name, *arguments, "))")};
}

Code pointer_call(Twin& twin, const CallExpr* e) {
  const QualType pointer = e->getCallee()->getType();
  std::vector<const FunctionDecl*> targets;
  for (const Call* call : twin.program.call_graph().calls_at(representative(twin.current), e)) {
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(call->callee);
    if (method != nullptr && method->isLambdaStaticInvoker()) continue;
    if (call->kind == Call::Kind::written && call->callee != nullptr) targets.push_back(call->callee);
  }
  // A call that stands for a library function's is not in the text.
  if (pointer->isFunctionPointerType() && twin.program.call_graph().calls_at(representative(twin.current), e).empty()) {
    for (const Call& call : twin.program.call_graph().calls_in(representative(twin.current))) {
      const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
      if (call.kind != Call::Kind::callback ||
          (method != nullptr && !method->isStatic() && !isLambdaCallOperator(method)))
        continue;
      if (llvm::is_contained(twin.program.call_graph().targets_of_pointer(pointer), call.callee) &&
          !llvm::is_contained(targets, call.callee))
        targets.push_back(call.callee);
    }
  }
  if (!pointer->isFunctionPointerType() || targets.empty() || targets.front()->isVariadic()) {
    return twin.refuse(e, Refusal::odd_pointer_call);
  }

  const Signature signature = signature_of(twin, targets.front());
  twin.position.place = e->getExprLoc();
  std::string cases;
  for (const FunctionDecl* target : targets) {
    const std::string call = twin.program.has_twin(target)
                                 ? cat(twin.unit.twin_name(target), '(', commas(forwarded(signature.parameters)), ')')
                                 : unconverted_call(twin, target, signature);
    cases += cat("if (gl_target == &", function_object(twin, target).text, ") return ", call, "; ");
  }
  const std::string name = write_dispatcher(twin, signature, value_type_name(twin, pointer) + " gl_target", cases);

  std::vector<std::string> arguments{plain(twin, e->getCallee())};
  for (unsigned i = 0; i < e->getNumArgs(); ++i) {
    arguments.push_back(twin_argument(twin, e->getArg(i), targets.front()->getParamDecl(i)->getType()));
  }
  return twin_result(twin, cat(name, '(', commas(arguments), ')'), targets.front()->getReturnType());
}

}  // namespace graphlift::rules
