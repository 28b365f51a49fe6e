// What asks a `std::optional` whether it has a value, which may be staged.
//
//   nearest.value_or(limit)
// becomes
//   gl_::choose<double>(gl_::engaged(nearest), [&] { return gl_::value_in(nearest); }, [&] { return limit; })
#include "analysis/library/library_types.h"
#include "analysis/types.h"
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

bool is_optional(QualType type) { return std_name(type) == "optional"; }

/// A plain value counts as engaged, as it does in a comparison.
std::string engaged(Twin& twin, const Expr* e) {
  if (is_optional(e->getType())) return cat("gl_::engaged(", expression(twin, e).text, ')');
  return cat("gl_::Number<bool>(", std_name(e->getType()) == "nullopt_t" ? "false" : "true", ')');
}

Code value_or(Twin& twin, const CallParts& parts, QualType type) {
  const QualType result = parts.call->getType();
  const bool moves = parts.object->isXValue() && !parts.object->getType().isConstQualified();
  const Expr* optional = operand(twin, accessed_object(twin, parts.object), moves ? type : type.withConst(),
                                 moves ? VK_XValue : VK_LValue);
  const auto body = [&](Expressions operands) {
    return cat("return gl_::choose<", value_type_name(twin, result), ">(", engaged(twin, operands[0]),
               ", [&] { return ", held(twin, optional_value(twin, operands[0]), result), "; }, [&] { return ",
               converted(twin, operands[1], result), "; });");
  };
  return twin_result(twin, with_operands(twin, {optional, parts.arguments[0]}, body), result);
}

std::optional<Code> method(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  const auto call = [&](const char* function) { return cat(function, '(', accessed_object(twin, parts.object), ')'); };
  if (name == "has_value" || isa<CXXConversionDecl>(parts.callee)) return Code{call("gl_::engaged"), true};
  if (name == "value") return Code{call("gl_::checked_value")};
  if (op == OO_Star) return Code{call("gl_::value_in")};
  if (op == OO_Arrow) return Code{cat("__builtin_addressof(gl_::lvalue(", call("gl_::value_in"), "))")};
  return name == "value_or" ? std::optional(value_or(twin, parts, type)) : std::nullopt;
}

/// The values are compared if both have one. Otherwise an empty one is the lesser.
Code comparison(Twin& twin, BinaryOperatorKind op, const Expr* left, const Expr* right) {
  const auto is_none = [](const Expr* e) { return std_name(e->getType()) == "nullopt_t"; };
  const auto value = [&](const Expr* e) { return is_optional(e->getType()) ? optional_value(twin, e) : e; };
  const auto body = [&](Expressions operands) {
    const std::string a = engaged(twin, operands[0]), b = engaged(twin, operands[1]);
    const std::string by_flags =
        cat("(gl_::cast<int>(", a, ") ", BinaryOperator::getOpcodeStr(op), " gl_::cast<int>(", b, "))");
    if (is_none(left) || is_none(right)) return cat("return ", by_flags, ';');
    const Expr* by_values = resolve_condition(twin, resolve_operator(twin, op, value(operands[0]), value(operands[1])));
    return cat("return gl_::choose<bool>(", a, " & ", b, ", [&] { return ", number(twin, by_values),
               "; }, [&] { return ", by_flags, "; });");
  };
  std::vector<const Expr*> operands;
  for (const Expr* each : {left, right}) {
    if (is_optional(each->getType()) && !require_walkable(twin, each->getType(), each->getExprLoc())) return {};
    operands.push_back(is_none(each) ? operand(twin, "::std::nullopt", each->getType()) : each);
  }
  return {with_operands(twin, operands, body), true};
}

/// `T(arguments...)` in an engaged `optional`.
Code in_place(Twin& twin, QualType type, Expressions arguments) {
  if (!require_copyable(twin, type, twin.position.place)) return {};
  return {cat("gl_::Held<", value_type_name(twin, type), ">{gl_::parts, ",
              emplaced(twin, arguments, type_argument(type, 0)), '}'),
          true};
}

}  // namespace

std::optional<Code> optional_call(Twin& twin, const CallParts& parts) {
  if (parts.object != nullptr) {
    const QualType type = object_type(twin, parts);
    return is_optional(type) ? method(twin, parts, type) : std::nullopt;
  }
  if (callee_name(parts) == "make_optional") return in_place(twin, parts.call->getType(), parts.arguments);
  if (!compares_optional(parts.callee) || parts.callee->getOverloadedOperator() == OO_Spaceship) return std::nullopt;
  return comparison(twin, BinaryOperator::getOverloadedOpcode(parts.callee->getOverloadedOperator()),
                    parts.arguments[0], parts.arguments[1]);
}

std::optional<Code> optional_comparison(Twin& twin, const CXXRewrittenBinaryOperator* e) {
  const CXXRewrittenBinaryOperator::DecomposedForm form = e->getDecomposedForm();
  const auto* inner = dyn_cast<CallExpr>(unwrapped(form.InnerBinOp));
  // The library applies `<=>`, with which a `<` of the user's need not agree.
  const auto is_plain = [](const Expr* each) {
    const QualType type = is_optional(each->getType()) ? type_argument(each->getType(), 0) : each->getType();
    return type->isBuiltinType() || is_timed(type) || std_name(type) == "nullopt_t";
  };
  if (!BinaryOperator::isRelationalOp(e->getOperator()) || inner == nullptr ||
      !compares_optional(inner->getDirectCallee()) || !is_plain(form.LHS) || !is_plain(form.RHS)) {
    return std::nullopt;
  }
  return comparison(twin, e->getOperator(), form.LHS, form.RHS);
}

std::optional<Code> optional_construction(Twin& twin, const CXXConstructExpr* e) {
  if (!is_optional(e->getType()) || e->getNumArgs() == 0 || std_name(e->getArg(0)->getType()) != "in_place_t") {
    return std::nullopt;
  }
  return in_place(twin, e->getType(), Expressions(e->getArgs(), e->getNumArgs()).drop_front());
}

}  // namespace graphlift::rules
