#include "rules/emission/identity.h"

#include <clang/AST/ASTLambda.h>

#include "analysis/clang_versions.h"
#include "rules/expressions/indirect_calls.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/walks.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// Empty if the function has no name here. Overloads can make its address ambiguous, which must be no error.
std::string by_address(Twin& twin, const FunctionDecl* function, StringRef object) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  const auto is_hidden = [](const FunctionDecl* each) { return each->getFriendObjectKind() != Decl::FOK_None; };
  if (isa<CXXConversionDecl>(function) || llvm::all_of(function->redecls(), is_hidden)) return "";
  const std::optional<std::string> type = method != nullptr && method->isImplicitObjectMemberFunction()
                                              ? member_pointer_name(twin, method->getParent(), function->getType())
                                              : try_type_name(twin, twin.context.getPointerType(function->getType()));
  const TemplateArgumentList* list = function->getTemplateSpecializationArgs();
  const std::optional<std::string> name = try_qualified_name(twin, function);
  const std::optional<std::string> arguments =
      try_template_arguments(twin, list != nullptr ? list->asArray() : llvm::ArrayRef<TemplateArgument>());
  if (!type || !name || !arguments) return "";
  const std::string address = cat("static_cast<gl_Pointer>(&", *name, ' ', *arguments, ')');
  return cat("[&]<class gl_Pointer>(gl_Pointer) { if constexpr (requires { ", address, "; }) gl_::identify_code(",
             address, ", ", object, "); }(static_cast<", *type, ">(nullptr)); ");
}

std::string by_overridden_addresses(Twin& twin, const CXXMethodDecl* method) {
  std::string text = by_address(twin, method, "::graph::detail::polymorphic_object(gl_self)");
  for (const CXXMethodDecl* base : method->overridden_methods()) {
    if (twin.program.in_user_code(base)) text += by_overridden_addresses(twin, base);
  }
  return text;
}

/// A pointer to a virtual method stands for this one only where no class overrides it.
std::string of_virtual(Twin& twin, const CXXMethodDecl* method) {
  if (!twin.context.getLangOpts().RTTI) return "";
  std::vector<std::string> classes;
  for (const CXXRecordDecl* record : dynamic_types(twin, method->getParent())) {
    if (declaresSameEntity(method->getCorrespondingMethodInClass(record), method))
      classes.push_back(type_name(twin, type_of(record)));
  }
  return cat("if (gl_::is_one_of<", commas(classes), ">(gl_self)) { ", by_overridden_addresses(twin, method), "} ");
}

/// A `std::function` shows only the class of its target, which must then have no other overload to take the call.
std::string by_class(Twin& twin, const CXXMethodDecl* call) {
  const auto is_rival = [&](const NamedDecl* overload) {
    const FunctionDecl* other = overload->getAsFunction();
    return other == nullptr || (!is_graph_function(other) && other->getNumParams() == call->getNumParams());
  };
  const std::optional<std::string> name = try_type_name(twin, type_of(call->getParent()));
  if (!name || llvm::any_of(call->getParent()->lookup(call->getDeclName()), is_rival)) return "";
  return cat("gl_::identify({.type = ::graph::detail::type_info_of<", *name, ">()}); ");
}

}  // namespace

std::string identification(Twin& twin, const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (method != nullptr && isLambdaCallOperator(method)) {
    const CXXRecordDecl* closure = method->getParent();
    const auto is_used = [](const NamedDecl* conversion) { return conversion->isReferenced(); };
    if (closure->isGenericLambda() || llvm::none_of(closure->getVisibleConversionFunctions(), is_used)) return "";
    const std::optional<std::string> address = lambda_address(twin, method);
    return address ? cat("gl_::identify_code(", *address, ", nullptr); ") : "";
  }
  const bool is_virtual = method != nullptr && method->isVirtual();
  return (is_virtual ? of_virtual(twin, method) : by_address(twin, function, "nullptr")) +
         (function->getOverloadedOperator() == OO_Call ? by_class(twin, method) : "");
}

}  // namespace graphlift::rules
