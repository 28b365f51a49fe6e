// A `std::unique_ptr` that a graph function makes. `rules/library/pointer_forms.cpp` has the ways to its object.
//
//   std::make_unique<Walker>(start, 0)
// becomes
//   gl_::owning<std::unique_ptr<Walker>>(gl_::Held<Walker>{gl_::parts, ...})
#include "analysis/library/library_types.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/tracking.h"

namespace graphlift::rules {
namespace {

using namespace clang;

Code owning(Twin& twin, QualType type, llvm::function_ref<std::string()> object) {
  if (!require_copyable(twin, type, twin.position.place)) return {};
  return {cat("gl_::owning<", value_type_name(twin, type), ">(", object(), ')'), true};
}

/// The pointer that takes `nullptr`, or the result of `new`.
std::optional<Code> taking(Twin& twin, QualType type, const Expr* given) {
  if (given == nullptr || isa<CXXDefaultArgExpr>(given) ||
      given->isNullPointerConstant(twin.context, Expr::NPC_ValueDependentIsNotNull) != Expr::NPCK_NotNull) {
    if (!require_copyable(twin, type, twin.position.place)) return Code{};
    return Code{cat("gl_::Held<", value_type_name(twin, type), ">()"), true};
  }
  const auto* made = dyn_cast<CXXNewExpr>(unwrapped(given));
  const QualType object = type_argument(type, 0);
  if (made == nullptr || made->isArray() || made->getNumPlacementArgs() > 0 ||
      !made->getOperatorNew()->isReplaceableGlobalAllocationFunction() ||
      !twin.context.hasSameUnqualifiedType(made->getAllocatedType(), object)) {
    return std::nullopt;
  }
  return owning(twin, type, [&] { return member_value(twin, object, made->getInitializer()); });
}

/// A first call puts a variable into the caller's pointer by a rule of its own.
bool owns_variable(const Twin& twin, QualType type) {
  return any_part(twin.program, type_argument(type, 0), {.pointers = false},
                  [&](QualType part) { return graph_name(twin.program, part) == "Variable"; });
}

}  // namespace

bool is_owner(QualType type) {
  if (std_name(type) != "unique_ptr" || std_name(type_argument(type, 1)) != "default_delete") return false;
  const QualType object = type_argument(type, 0);
  const CXXRecordDecl* record = object->getAsCXXRecordDecl();
  return !object->isArrayType() && (record == nullptr || (record->hasDefinition() && !record->isPolymorphic()));
}

std::optional<Code> owner_call(Twin& twin, const CallParts& parts) {
  const QualType type = parts.object != nullptr ? object_type(twin, parts) : parts.call->getType();
  if (!is_owner(type) || owns_variable(twin, type)) return std::nullopt;
  if (callee_name(parts) == "make_unique") {
    return owning(twin, type, [&] { return emplaced(twin, parts.call, type_argument(type, 0)); });
  }
  if (callee_name(parts) != "reset") return std::nullopt;
  const std::optional<Code> value = taking(twin, type, parts.arguments.front());
  if (!value) return std::nullopt;
  return Code{cat("(void)(gl_::replaced(", accessed_object(twin, parts.object), ") = ", value->text, ')')};
}

std::optional<Code> owner_construction(Twin& twin, const CXXConstructExpr* e) {
  if (!is_owner(e->getType()) || e->getNumArgs() > 1) return std::nullopt;
  return taking(twin, e->getType(), e->getNumArgs() == 1 ? e->getArg(0) : nullptr);
}

}  // namespace graphlift::rules
