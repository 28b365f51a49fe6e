#include "rules/library/staged_forms.h"

#include "rules/expressions/function_objects.h"
#include "rules/library/operations.h"
#include "rules/library_types/eigen.h"
#include "rules/library_types/library_types.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

const Expr* written_object(const Twin& twin, const Expr* object) {
  const auto* cast = dyn_cast<ImplicitCastExpr>(object);
  if (cast == nullptr || user_class(twin.program, cast->getType()) != nullptr) return object;
  const bool is_to_base = cast->getCastKind() == CK_UncheckedDerivedToBase || cast->getCastKind() == CK_DerivedToBase;
  return is_to_base || cast->getCastKind() == CK_NoOp ? written_object(twin, cast->getSubExpr()) : object;
}

std::optional<Code> by_family(Twin& twin, const CallParts& parts) {
  if (std::optional<Code> code = eigen_call(twin, parts)) return code;
  if (std::optional<Code> code = size_form(twin, parts)) return code;
  if (twin.program.in_graph_api(parts.callee)) {
    if (std::optional<Code> code = graph_form(twin, parts)) return code;
    if (std::optional<Code> code = gradient_form(twin, parts)) return code;
  }
  const bool is_library = twin.program.origin(parts.callee) == Origin::library;
  if (std::optional<Code> code = is_library ? pointer_form(twin, parts) : std::nullopt) return code;
  if (std::optional<Code> code = is_library ? library_type_call(twin, parts) : std::nullopt) return code;
  if (std::optional<Code> code = is_library ? function_object_form(twin, parts) : std::nullopt) return code;
  if (std::optional<Code> code = is_library ? operation_form(twin, parts) : std::nullopt) return code;
  if (parts.object != nullptr) return container_form(twin, parts);
  if (!is_library) return std::nullopt;
  if (std::optional<Code> code = algorithm_form(twin, parts)) return code;
  if (std::optional<Code> code = math_form(twin, parts)) return code;
  return utility_form(twin, parts);
}

}  // namespace

QualType object_type(const Twin& twin, const CallParts& parts) {
  const QualType written = written_object(twin, parts.object)->getType();
  return written->isPointerType() ? written->getPointeeType() : written;
}

llvm::StringRef callee_name(const CallParts& parts) {
  return parts.callee->getIdentifier() != nullptr ? parts.callee->getName() : "";
}

std::optional<Code> staged_form(Twin& twin, const CallParts& parts) {
  std::optional<Code> code = by_family(twin, parts);
  if (!code || code->text.empty() || twin.program.in_user_code(parts.callee)) return code;
  // Each run hands `print`'s operators to the host. A smart pointer is only ever given its first object.
  const bool prints = callee_name(parts) == "print";
  if (!prints && (parts.object == nullptr || !is_smart_pointer(object_type(twin, parts)))) {
    require_converted(twin, parts.call, parts.callee, code->text);
  }
  return code;
}

}  // namespace graphlift::rules
