#include "rules/specifiers.h"

#include "analysis/call_graph.h"

namespace graphlift::rules {

using namespace clang;

void require_fixed_body(Twin& twin, const FunctionDecl* function) {
  // A graph function that only the host calls finds its twin from whichever body was linked.
  if (!function->hasBody() || twin.program.call_graph().calls_to(function).empty()) return;
  if (function->isWeak()) twin.refuse(function->getLocation(), Refusal::weak_function, describe(function));
  if (function->isTargetMultiVersion())
    twin.refuse(function->getLocation(), Refusal::function_versions, describe(function));
}

void require_plain_local(Twin& twin, const VarDecl* variable) {
  if (variable->hasAttr<CleanupAttr>())
    twin.refuse(variable->getLocation(), Refusal::cleanup_attribute, quoted_name(variable));
}

std::string exception_guard(const FunctionDecl* function) {
  const auto* type = function->getType()->getAs<FunctionProtoType>();
  if (type == nullptr) return "";
  // Clang works out a destructor's implicit `noexcept` only on demand.
  const bool is_noexcept =
      isUnresolvedExceptionSpec(type->getExceptionSpecType()) ? isa<CXXDestructorDecl>(function) : type->isNothrow();
  return is_noexcept ? " const gl_::Noexcept gl_noexcept;" : "";
}

}  // namespace graphlift::rules
