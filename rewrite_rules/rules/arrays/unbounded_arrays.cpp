#include "rules/arrays/unbounded_arrays.h"

#include <clang/AST/DeclTemplate.h>

#include "rules/emission/text.h"
#include "rules/names.h"
#include "rules/objects/inspections.h"
#include "rules/objects/tracking.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// The global that the expression names without doing anything else, if its address is a constant.
const VarDecl* named_global(const Twin& twin, const Expr* e) {
  const ValueDecl* named = nullptr;
  if (const auto* name = dyn_cast<DeclRefExpr>(e)) named = name->getDecl();
  if (const auto* member = dyn_cast<MemberExpr>(e); member != nullptr && !e->HasSideEffects(twin.context))
    named = member->getMemberDecl();
  const auto* variable = dyn_cast_or_null<VarDecl>(named);
  const bool is_fixed = variable != nullptr && !variable->isLocalVarDeclOrParm() &&
                        variable->getTLSKind() == VarDecl::TLS_None && !variable->getType()->isReferenceType();
  return is_fixed && !isa<VarTemplateSpecializationDecl>(variable) ? variable : nullptr;
}

}  // namespace

std::optional<Code> unbounded_array(Twin& twin, const Expr* array) {
  const VarDecl* variable =
      array->getType()->isIncompleteArrayType() ? named_global(twin, array->IgnoreParens()) : nullptr;
  const std::optional<std::string> name = variable != nullptr ? try_qualified_name(twin, variable) : std::nullopt;
  if (!name) return std::nullopt;
  const QualType pointer = twin.context.getArrayDecayedType(array->getType());
  require_lasting(twin, pointer, array->getExprLoc());
  // A global is known by its address, so all uses of the array share one pointer that lasts.
  const std::string first = cat("gl_::global<gl_twins>(", quoted(variable->getName()), ", ::std::integral_constant<",
                                type_name(twin, pointer), ", ", *name, ">::value)");
  return Code{needs_inspection(twin, pointer) ? inspected(twin, array, pointer, first) : first};
}

}  // namespace graphlift::rules
