#include "rules/expressions/variables.h"

#include <clang/AST/DeclTemplate.h>

#include "analysis/clang_versions.h"
#include "rules/expressions/conditionals.h"
#include "rules/expressions/function_objects.h"
#include "rules/expressions/indirect_calls.h"
#include "rules/expressions/literals.h"
#include "rules/names.h"
#include "rules/objects/fields.h"
#include "rules/objects/inspections.h"
#include "rules/objects/moves.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// Whether a `const` object of the type is unchanging all the way down, and holds no tensor.
bool is_inert(const Twin& twin, QualType type) {
  return !any_part(twin.program, type, [&](QualType part) {
    const CXXRecordDecl* record = part->getAsCXXRecordDecl();
    const Role role = role_of(twin.program, part);
    return role == Role::tensor || role == Role::other || holds_function(twin.program, part) ||
           is_handle(twin.program, part) ||
           (record != nullptr && record->hasDefinition() && record->hasMutableFields());
  });
}

std::optional<std::string> global_name(Twin& twin, const VarDecl* variable) {
  std::optional<std::string> name = try_qualified_name(twin, variable);
  const auto* instance = dyn_cast<VarTemplateSpecializationDecl>(variable);
  if (!name || instance == nullptr) return name;
  const std::optional<std::string> arguments = try_template_arguments(twin, instance->getTemplateArgs().asArray());
  return arguments ? std::optional(*name + *arguments) : std::nullopt;
}

Code global(Twin& twin, const VarDecl* variable, const Expr* use) {
  const std::string spelt = cat('\'', variable->getName(), '\'');
  const std::optional<std::string> name = variable->isLocalVarDeclOrParm() ? std::nullopt : global_name(twin, variable);
  if (!name) {
    if (std::optional<std::string> constant = folded(twin, use)) {
      return {cat("gl_::hold<", value_type_name(twin, use->getType()), ">(", *constant, ").object")};
    }
    return twin.refuse(use, Refusal::unreachable_variable, spelt);
  }
  if (variable->getTLSKind() != VarDecl::TLS_None) {
    return twin.refuse(use, Refusal::thread_local_global, spelt);
  }
  const QualType type = variable->getType();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const bool is_library_constant = !twin.program.in_user_code(variable) && type.isConstant(twin.context) &&
                                   !type->isIncompleteType() && (record == nullptr || !record->hasMutableFields());
  // `std::nullopt` and its like.
  if (is_library_constant && record != nullptr && record->isEmpty()) return {*name};
  if (is_library_constant || is_constant(twin, variable)) {
    return {cat("gl_::constant(", quoted(variable->getName()), ", ", *name, ')')};
  }
  require_lasting(twin, variable->getType().getNonReferenceType(), use->getExprLoc());
  return {cat("gl_::global<gl_twins>(", quoted(variable->getName()), ", ", *name, ')')};
}

}  // namespace

bool is_constant(const Twin& twin, const VarDecl* variable) {
  const QualType type = variable->getType();
  if (!type.isConstant(twin.context) || isa<ParmVarDecl>(variable) || !is_inert(twin, type)) return false;
  if (!variable->isLocalVarDecl()) return true;
  return variable->getInit() != nullptr && !variable->getInit()->isValueDependent() && !variable->isInitCapture() &&
         !isa<DecompositionDecl>(variable) && !variable->isCXXForRangeDecl() && variable->evaluateValue() != nullptr;
}

std::optional<Code> constant_value(Twin& twin, const Expr* glvalue) {
  const auto* name = dyn_cast<DeclRefExpr>(glvalue);
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  if (variable == nullptr || !is_constant(twin, variable)) return std::nullopt;
  // A literal needs no definition, capture or access.
  if (std::optional<std::string> value = folded(twin, glvalue)) return Code{*value};
  return std::nullopt;
}

std::string local_object(const Twin& twin, const ValueDecl* local) {
  return local_name(local) + (twin.locals.held_captures.contains(local) ? ".object" : "");
}

Code variable(Twin& twin, const DeclRefExpr* e) {
  const ValueDecl* declaration = e->getDecl();
  if (twin.locals.variables.contains(declaration))
    return {borrowed_object(twin, declaration, local_object(twin, declaration))};
  if (const auto* object = dyn_cast<VarDecl>(declaration)) return global(twin, object, e);
  if (isa<EnumConstantDecl>(declaration) && e->getType()->isEnumeralType()) {
    const bool is_local = declaration->getParentFunctionOrMethod() != nullptr;
    if (std::optional<std::string> name = is_local ? std::nullopt : try_qualified_name(twin, declaration))
      return {*name};
  }
  if (std::optional<std::string> constant = folded(twin, e)) return {*constant};
  if (const auto* function = dyn_cast<FunctionDecl>(declaration)) return function_object(twin, function);
  return twin.refuse(e, Refusal::odd_name, quoted_name(declaration));
}

std::string unread_object(Twin& twin, const Expr* e) {
  const Expr* object = referred_object(e);
  const auto* local = dyn_cast<DeclRefExpr>(object);
  const bool is_callers =
      isa<MemberExpr>(object) || (local != nullptr && (!twin.locals.variables.contains(local->getDecl()) ||
                                                       is_callers_function(twin, local->getDecl())));
  if (is_function_object(e->getType()) && !is_callers) {
    return twin.refuse(e, Refusal::function_object_for_host).text;
  }
  const auto* name = dyn_cast<DeclRefExpr>(object);
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  if (variable != nullptr && !variable->isLocalVarDeclOrParm() && variable->getTLSKind() == VarDecl::TLS_None) {
    if (const std::optional<std::string> global = global_name(twin, variable)) {
      return cat("gl_::unread_global(", quoted(variable->getName()), ", ", *global, ')');
    }
  }
  const auto* member = dyn_cast<MemberExpr>(object);
  const auto* field = member != nullptr ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
  if (field != nullptr && field->getIdentifier() != nullptr && !may_have_namesakes(field) &&
      !field->getType()->isReferenceType() && !twin.position.is_initialising) {
    return cat(accessed_object(twin, member->getBase()), '.', field->getName());
  }
  return expression(twin, e).text;
}

std::string accessed_object(Twin& twin, const Expr* base) {
  if (isa<CXXThisExpr>(unwrapped(base)) && !twin.position.is_before_object()) return "gl_self";
  std::string text = plain(twin, base);
  if (!base->getType()->isPointerType()) return text;
  const std::string object = cat("gl_::pointee(", text, ')');
  const QualType type = base->getType()->getPointeeType();
  return needs_inspection(twin, type) ? inspected(twin, nullptr, type, object) : object;
}

Code field(Twin& twin, const MemberExpr* e) {
  const ValueDecl* member = e->getMemberDecl();
  if (const auto* shared = dyn_cast<VarDecl>(member)) return global(twin, shared, e);
  if (const auto* method = dyn_cast<CXXMethodDecl>(member); method != nullptr && method->isStatic())
    return function_object(twin, method);
  if (const auto* enumerator = dyn_cast<EnumConstantDecl>(member)) {
    return variable(twin, DeclRefExpr::Create(twin.context, {}, {}, const_cast<EnumConstantDecl*>(enumerator), false,
                                              e->getExprLoc(), e->getType(), VK_PRValue));
  }
  // A member of an anonymous class is one of the class around it.
  while (const auto* outer = dyn_cast<MemberExpr>(e->getBase())) {
    const auto* anonymous = dyn_cast<FieldDecl>(outer->getMemberDecl());
    if (anonymous == nullptr || !anonymous->isAnonymousStructOrUnion()) break;
    if (!require_field(twin, anonymous, e->getExprLoc())) return {"gl_refused"};
    e = MemberExpr::CreateImplicit(twin.context, outer->getBase(), outer->isArrow(), e->getMemberDecl(), e->getType(),
                                   e->getValueKind(), e->getObjectKind());
  }
  if (!isa<FieldDecl>(member) || member->getIdentifier() == nullptr) {
    if (std::optional<std::string> constant = folded(twin, e)) return {*constant};
    return twin.refuse(e, Refusal::odd_name, quoted_name(member));
  }
  const bool is_being_made = twin.position.is_before_object();
  const ValueDecl* tracked = tracked_namesake(cast<FieldDecl>(member));
  if (is_being_made && isa<CXXThisExpr>(unwrapped(e->getBase())) && twin.locals.member_parts.contains(tracked)) {
    return {twin.locals.member_parts.lookup(tracked)};
  }
  const RecordDecl* named = cast<FieldDecl>(member)->getParent();
  while (named->isAnonymousStructOrUnion() && isa<RecordDecl>(named->getParent()))
    named = cast<RecordDecl>(named->getParent());
  const QualType owner = type_of(named);
  if (twin.program.in_user_code(member) && !is_lambda_owner(twin.program, owner)) {
    require_field(twin, cast<FieldDecl>(member), e->getExprLoc());
  }
  const bool is_reference = member->getType()->isReferenceType() && is_walkable(twin.program, owner) &&
                            require_walkable(twin, owner, e->getExprLoc());
  const auto of = [&](const std::string& object) {
    return cat(is_reference ? inspected(object) : cat('(', object, ')'), '.', member->getName());
  };
  if (const QualType unit = overlaid_number(cast<FieldDecl>(member)); !unit.isNull()) {
    const std::string object = accessed_object(twin, e->getBase());
    return {cat("gl_::overlaid<", value_type_name(twin, unit), ">(gl_::lvalue(", object, ").", member->getName(), ')')};
  }
  const Role role = role_of(twin.program, e->getType());
  if (!e->isArrow() && (role == Role::number || twin.program.is_tensor(e->getType())) &&
      try_type_name(twin, e->getType())) {
    if (const auto chosen = on_each_side(twin, e->getBase(), type_name(twin, e->getType()) + "&", of)) return {*chosen};
  }
  const std::string object = accessed_object(twin, e->getBase());
  return {cat(is_reference ? inspected(object) : object, '.', member->getName())};
}

Code this_pointer(Twin& twin, const CXXThisExpr* e) {
  if (!twin.position.is_before_object()) return {"__builtin_addressof(gl_self)"};
  return twin.refuse(e, Refusal::object_in_own_initialiser);
}

Code array_element(Twin& twin, const ArraySubscriptExpr* e) {
  const auto* decay = dyn_cast<ImplicitCastExpr>(e->getBase());
  if (decay == nullptr || decay->getCastKind() != CK_ArrayToPointerDecay) {
    return twin.refuse(e, Refusal::odd_expression, "this subscript");
  }
  const std::string array = expression(twin, decay->getSubExpr()).text;
  return {cat("gl_::element(", array, ", ", plain(twin, e->getIdx()), ')')};
}

}  // namespace graphlift::rules
