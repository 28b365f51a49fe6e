#include "rules/objects/inspections.h"

#include "analysis/library/arrays.h"
#include "analysis/library/eigen.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool has_own_structure(const Program& program, QualType type) {
  if (graph_name(program, type) == "TensorList") return true;
  const Role role = role_of(program, type);
  if (role != Role::carrier) return role == Role::host;
  // What works on a matrix announces what it reads of it.
  if (dense_type(type)) return false;
  if (type->isArrayType() || std_name(type) == "array" || user_class(program, type) != nullptr) return false;
  if (!llvm::is_contained({"pair", "tuple"}, std_name(type))) return true;
  return llvm::any_of(part_types(program, type), [&](QualType part) { return has_own_structure(program, part); });
}

bool is_view_of_text(QualType type) {
  const QualType pointee = type->getPointeeType();
  if (!type->isPointerType()) return std_name(type) == "basic_string_view";
  return pointee.isConstQualified() &&
         (pointee->isSpecificBuiltinType(BuiltinType::Char_S) || pointee->isSpecificBuiltinType(BuiltinType::Char_U));
}

bool is_to_base(const Expr* e) {
  const auto* cast = dyn_cast<CastExpr>(e);
  return cast != nullptr && llvm::is_contained({CK_DerivedToBase, CK_UncheckedDerivedToBase}, cast->getCastKind());
}

/// Whether it is a temporary, a local of the twin, or part of one. A call around it would cut a temporary's life short.
bool is_own(const Twin& twin, const Expr* e) {
  if (e->isPRValue() || isa<MaterializeTemporaryExpr>(e)) return true;
  if (const auto* name = dyn_cast<DeclRefExpr>(e)) {
    const auto* local = dyn_cast<VarDecl>(name->getDecl());
    return local != nullptr && local->hasLocalStorage() && !local->isInitCapture() &&
           !local->getType()->isReferenceType() && twin.function->Encloses(local->getDeclContext());
  }
  if (const auto* member = dyn_cast<MemberExpr>(e)) {
    const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
    return field != nullptr && !member->isArrow() && !field->getType()->isReferenceType() &&
           is_own(twin, member->getBase());
  }
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(e)) {
    const Expr* array = element->getBase()->IgnoreImpCasts();
    return array->getType()->isArrayType() && is_own(twin, array);
  }
  if (const auto* cast = dyn_cast<CastExpr>(e))
    return cast->getSubExpr()->isGLValue() && is_own(twin, cast->getSubExpr());
  return isa<ParenExpr>(e) && is_own(twin, e->IgnoreParens());
}

}  // namespace

bool needs_inspection(Twin& twin, QualType type) {
  return has_own_structure(twin.program, type) && is_walkable(twin.program, type) &&
         require_walkable(twin, type, twin.position.place);
}

bool needs_inspection(Twin& twin, const Expr* e) {
  const auto* unary = dyn_cast<UnaryOperator>(e);
  const bool names_object = isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CallExpr, OpaqueValueExpr>(e) ||
                            is_to_base(e) || (unary != nullptr && unary->getOpcode() == UO_Deref);
  // What a reference is bound to is announced where that reference is used. A local string may be a buffer.
  return names_object && e != twin.uses.bound_to_reference && e != twin.uses.unused &&
         (!is_own(twin, e) || (e->isGLValue() && (is_view_of_text(e->getType()) || is_string(e->getType())))) &&
         needs_inspection(twin, e->getType());
}

std::string inspected(const Twin& twin, const Expr* e, QualType type, const std::string& object) {
  const bool reads_text = is_view_of_text(type) && (e == nullptr || !twin.uses.tested_pointers.contains(e));
  return reads_text ? cat("gl_::inspected_text(", object, ')') : inspected(object);
}

std::string tested_pointer(Twin& twin, const Expr* pointer) {
  twin.uses.tested_pointers.insert(pointer->IgnoreParenImpCasts());
  return plain(twin, pointer);
}

std::string inspected(const std::string& object) { return cat("gl_::inspected<gl_twins>(", object, ')'); }

}  // namespace graphlift::rules
