#include "rules/expressions/casts.h"

#include "rules/arrays/arrays.h"
#include "rules/arrays/unbounded_arrays.h"
#include "rules/expressions/conditionals.h"
#include "rules/expressions/literals.h"
#include "rules/expressions/variables.h"
#include "rules/names.h"
#include "rules/objects/inspections.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

Code static_cast_to(Twin& twin, const CastExpr* e, const std::string& operand) {
  const char* reference = e->isLValue() ? "&" : "&&";
  return {cat("static_cast<", type_name(twin, e->getType()), e->isGLValue() ? reference : "", ">(", operand, ')')};
}

/// On the way to a member, Clang may leave the object's `const` out of this step.
Code to_base(Twin& twin, const CastExpr* e) {
  const std::string operand = plain(twin, e->getSubExpr());
  const QualType from = e->getSubExpr()->getType();
  if (e->isGLValue() && from.isConstQualified()) {
    return {
        cat("static_cast<", type_name(twin, e->getType().withConst()), e->isLValue() ? "&" : "&&", ">(", operand, ')')};
  }
  if (!from->isPointerType() || !from->getPointeeType().isConstQualified()) return static_cast_to(twin, e, operand);
  return {cat("static_cast<", type_name(twin, e->getType()->getPointeeType().withConst()), "*>(", operand, ')')};
}

Code to_derived(Twin& twin, const CastExpr* e) {
  require_walkable(twin, e->getType(), e->getExprLoc());
  std::string base = plain(twin, e->getSubExpr());
  if (e->getCastKind() == CK_Dynamic && require_walkable(twin, e->getSubExpr()->getType(), e->getExprLoc())) {
    base = e->isGLValue() ? inspected(base) : cat("gl_::inspected_target<gl_twins>(", base, ')');
  }
  std::string text = static_cast_to(twin, e, base).text;
  if (e->getCastKind() == CK_Dynamic) text.replace(0, StringRef("static").size(), "dynamic");
  return {e->isGLValue() ? cat("(*gl_::followed<gl_twins>(__builtin_addressof(gl_::lvalue(", text, "))))")
                         : cat("gl_::followed<gl_twins>(", text, ')')};
}

Code between_numbers(Twin& twin, const CastExpr* e) {
  const Expr* operand = e->getSubExpr();
  const bool is_staged_type =
      role_of(twin.program, e->getType()) == Role::number && role_of(twin.program, operand->getType()) == Role::number;
  // An unnamed enum or a `long double` is fine as long as it is a constant.
  if (!is_staged_type || !try_type_name(twin, operand->getType())) {
    if (std::optional<std::string> constant = folded(twin, e)) return {*constant};
  }
  if (!is_staged_type) {
    return twin.refuse(e, Refusal::odd_number_conversion);
  }
  const Code code = expression(twin, operand);
  const std::string type = value_type_name(twin, e->getType());
  if (code.staged) return {cat("gl_::cast<", type, ">(", code.text, ')'), true};
  return {cat("static_cast<", type, ">(", code.text, ')')};
}

Code decayed(Twin& twin, const Expr* array) {
  if (std::optional<Code> first = unbounded_array(twin, array)) return *first;
  const std::string text = expression(twin, array).text;
  // Library functions read text through such a pointer.
  const bool is_buffer = array->getType()->getArrayElementTypeNoTypeQual()->isCharType() &&
                         !isa<StringLiteral, PredefinedExpr>(array->IgnoreParens());
  return {cat(is_buffer ? "(+gl_::synced(" : "(+", text, is_buffer ? "))" : ")")};
}

Code unchanged(Twin& twin, const CastExpr* e) {
  Code code = expression(twin, e->getSubExpr());
  if (isa<ImplicitCastExpr>(e)) return code;
  if (isa<CXXConstCastExpr>(e) ||
      (e->isGLValue() && (e->getSubExpr()->getType().getCVRQualifiers() & ~e->getType().getCVRQualifiers()) != 0)) {
    return twin.refuse(e, Refusal::dropped_const);
  }
  return e->isGLValue() ? static_cast_to(twin, e, code.text) : Code{cat('(', code.text, ')'), code.staged};
}

}  // namespace

Code read_number(Twin& twin, const Expr* glvalue) {
  if (std::optional<Code> chosen = conditional_value(twin, glvalue)) return *chosen;
  if (as_written(glvalue)->isPRValue()) return expression(twin, as_written(glvalue));
  if (std::optional<Code> constant = constant_value(twin, unwrapped(glvalue))) return *constant;
  return {cat("gl_::get(", expression(twin, glvalue).text, ')'), true};
}

Code conversion(Twin& twin, const CastExpr* e) {
  const Expr* operand = e->getSubExpr();
  switch (e->getCastKind()) {
    case CK_LValueToRValue:
      if (role_of(twin.program, e->getType()) == Role::number) return read_number(twin, operand);
      if (std::optional<Code> chosen = conditional_value(twin, operand)) return *chosen;
      if (e->getType()->isPointerType()) return expression(twin, operand);
      break;
    case CK_IntegralCast:
    case CK_IntegralToBoolean:
    case CK_IntegralToFloating:
    case CK_FloatingCast:
    case CK_FloatingToBoolean:
    case CK_FloatingToIntegral:
      return between_numbers(twin, e);
    case CK_NoOp:
    case CK_ConstructorConversion:
    case CK_UserDefinedConversion:
      return unchanged(twin, e);
    case CK_ArrayToPointerDecay:
      return decayed(twin, operand);
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
      // The compiler finds a library class's base by itself, and we may not be able to name it.
      if (isa<ImplicitCastExpr>(e) && !twin.program.in_user_code((*(e->path_end() - 1))->getType()->getAsTagDecl())) {
        return {plain(twin, operand)};
      }
      return to_base(twin, e);
    case CK_BaseToDerived:
    case CK_Dynamic:
      return to_derived(twin, e);
    case CK_PointerToBoolean:
      if (may_point_to_stand_in(twin, operand->getType()))
        return {cat("gl_::is_not_null(", tested_pointer(twin, operand), ')'), true};
      [[fallthrough]];
    case CK_NullToPointer:
      return static_cast_to(twin, e, tested_pointer(twin, operand));
    case CK_ToVoid:
      return {cat("(void)(", discarded(twin, operand), ')')};
    case CK_FunctionToPointerDecay:
      return {cat("(&", expression(twin, operand).text, ')')};
    default:
      break;
  }
  if (std::optional<std::string> constant = folded(twin, e)) return {*constant};
  return twin.refuse(e, Refusal::odd_conversion, spelt_type(twin, e->getType()));
}

}  // namespace graphlift::rules
