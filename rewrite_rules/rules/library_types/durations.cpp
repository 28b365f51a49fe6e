// `std::chrono::duration` and `time_point`, whose value is a `gl_::Duration` between one function and the next.
//
//   std::chrono::duration_cast<Seconds>(a + b)
// becomes
//   gl_::duration_of((gl_::duration_of(a) + gl_::duration_of(b)).held<Sum>()).held<Seconds>()
#include <array>

#include "analysis/library/library_types.h"
#include "analysis/types.h"
#include "rules/expressions/literals.h"
#include "rules/expressions/variables.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string duration_of(Twin& twin, const Expr* e) { return cat("gl_::duration_of(", read_operand(twin, e), ')'); }

Code result_of(Twin& twin, const std::string& value, QualType type) {
  return {is_timed(type) ? cat(value, ".template held<", value_type_name(twin, type), ">()") : value, true};
}

Code with_ticks(Twin& twin, const std::string& count, QualType type) {
  return {cat("gl_::Held<", value_type_name(twin, type), ">(", count, ')'), true};
}

/// The `gl_::Operator` behind an arithmetic operator, or null.
const char* arithmetic(OverloadedOperatorKind op) {
  if (llvm::is_contained({OO_PlusEqual, OO_PlusPlus}, op)) return "gl_::Operator::add";
  if (llvm::is_contained({OO_MinusEqual, OO_MinusMinus}, op)) return "gl_::Operator::subtract";
  if (llvm::is_contained({OO_Star, OO_StarEqual}, op)) return "gl_::Operator::multiply";
  if (llvm::is_contained({OO_Slash, OO_SlashEqual}, op)) return "gl_::Operator::divide";
  return llvm::is_contained({OO_Percent, OO_PercentEqual}, op) ? "gl_::Operator::remainder" : nullptr;
}

std::optional<Code> method(Twin& twin, const CallParts& parts) {
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  const QualType result = parts.call->getType();
  if (callee_name(parts) == "count") return Code{duration_of(twin, parts.object) + ".count", true};
  if (callee_name(parts) == "time_since_epoch") return result_of(twin, duration_of(twin, parts.object), result);
  if (op == OO_Plus || op == OO_Minus) {
    return result_of(twin, cat('(', getOperatorSpelling(op), duration_of(twin, parts.object), ')'), result);
  }
  if (arithmetic(op) == nullptr) return std::nullopt;
  const std::string target = cat("gl_::lvalue(", accessed_object(twin, parts.object), "), ", arithmetic(op));
  if (parts.call->isPRValue()) return Code{cat("gl_::step_afterwards(", target, ')'), true};
  std::string count = "gl_::Number<int>(1)";
  for (const Expr* given : parts.arguments) {
    count = is_timed(given->getType()) ? duration_of(twin, given) + ".count"
                                       : number_operand(twin, given, given->getType());
  }
  return Code{cat("gl_::update_ticks(", target, ", ", count, ')')};
}

Code binary(Twin& twin, const CallParts& parts) {
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  const QualType result = parts.call->getType();
  const Expr *left = parts.arguments[0], *right = parts.arguments[1];
  if (!is_timed(left->getType())) std::swap(left, right);
  const std::string time = duration_of(twin, left);
  if (is_timed(right->getType())) {
    return result_of(twin, cat('(', time, ' ', getOperatorSpelling(op), ' ', duration_of(twin, right), ')'), result);
  }
  return result_of(twin,
                   cat(time, ".template scaled<", value_type_name(twin, result), ">(", arithmetic(op), ", ",
                       number_operand(twin, right, right->getType()), ')'),
                   result);
}

/// Literals, `zero()` and their like. Also `Seconds(1.5s)`, whose argument counts in `long double`.
std::optional<Code> constant_time(Twin& twin, const Expr* e) {
  const auto literals = constant_numbers(twin, e, tick_type(e->getType()));
  return literals ? std::optional(with_ticks(twin, literals->front(), e->getType())) : std::nullopt;
}

/// A constant that counts in `long double`, as the compiler reads it. It must be far from the ends of any count.
std::optional<std::string> wide_constant(Twin& twin, const Expr* e) {
  Expr::EvalResult result;
  if (standard_class(e->getType()) != "duration" ||
      !tick_type(e->getType())->isSpecificBuiltinType(BuiltinType::LongDouble) ||
      e->HasSideEffects(twin.context, false) || !as_written(e)->EvaluateAsRValue(result, twin.context) ||
      !result.Val.isStruct()) {
    return std::nullopt;
  }
  const llvm::APFloat& count = result.Val.getStructField(0).getFloat();
  constexpr int kMostBits = 20;
  if (!count.isFinite() || ilogb(count) > kMostBits) return std::nullopt;
  std::array<char, 64> digits{};
  count.convertToHexString(digits.data(), 0, false, llvm::RoundingMode::NearestTiesToEven);
  return cat(value_type_name(twin, e->getType()), '(', digits.data(), "L)");
}

/// `elapsed < 0.5s`, which C++ computes in `long double`.
std::optional<Code> beside_wide_constant(Twin& twin, BinaryOperatorKind op, const Expr* left, const Expr* right) {
  if (!is_timed(left->getType())) {
    std::swap(left, right);
    op = BinaryOperator::reverseComparisonOp(op);
  }
  const bool fits = standard_class(left->getType()) == "duration" && is_timed(left->getType()) &&
                    !tick_type(left->getType())->isUnsignedIntegerType();
  const std::optional<std::string> constant = fits ? wide_constant(twin, right) : std::nullopt;
  if (!constant) return std::nullopt;
  const char* side = op == BO_EQ ? "equal" : op == BO_LT || op == BO_LE ? "below" : "above";
  return Code{cat("[](const auto& gl_it) { return gl_it.", side, op == BO_LE || op == BO_GE ? " | gl_it.equal" : "",
                  "; }(", duration_of(twin, left), ".beside(", *constant, "))"),
              true};
}

}  // namespace

std::optional<Code> duration_call(Twin& twin, const CallParts& parts) {
  const QualType result = parts.call->getType();
  if (isa<UserDefinedLiteral>(parts.call) && standard_class(result) == "duration" && !is_timed(result)) {
    return twin.refuse(parts.call, Refusal::wide_duration);
  }
  if (parts.callee->getOverloadedOperator() == OO_EqualEqual && parts.arguments.size() == 2) {
    if (auto code = beside_wide_constant(twin, BO_EQ, parts.arguments[0], parts.arguments[1])) return code;
  }
  if (is_timed(result) && parts.call->isPRValue()) {
    if (std::optional<Code> constant = constant_time(twin, parts.call)) return constant;
  }
  if (!computes_with(parts.callee, is_timed)) return std::nullopt;
  if (parts.object != nullptr) return method(twin, parts);
  if (parts.callee->isOverloadedOperator()) return binary(twin, parts);
  const StringRef name = callee_name(parts);
  if (name == "duration_cast" || name == "time_point_cast") {
    return result_of(twin, duration_of(twin, parts.arguments[0]), result);
  }
  if (name == "abs") return result_of(twin, duration_of(twin, parts.arguments[0]) + ".abs()", result);
  if (!llvm::is_contained({"floor", "ceil", "round"}, name)) return std::nullopt;
  return result_of(
      twin, cat(duration_of(twin, parts.arguments[0]), ".template ", name, '<', value_type_name(twin, result), ">()"),
      result);
}

bool is_wide_time_constant(const VarDecl* variable) {
  const QualType type = variable->getType();
  return variable->isConstexpr() && standard_class(type) == "duration" && !is_timed(type);
}

std::optional<Code> duration_comparison(Twin& twin, const CXXRewrittenBinaryOperator* e) {
  const CXXRewrittenBinaryOperator::DecomposedForm form = e->getDecomposedForm();
  const auto* inner = dyn_cast<CallExpr>(unwrapped(form.InnerBinOp));
  if (!BinaryOperator::isRelationalOp(e->getOperator()) || inner == nullptr ||
      !in_standard_library(inner->getDirectCallee())) {
    return std::nullopt;
  }
  if (!is_timed(form.LHS->getType()) || !is_timed(form.RHS->getType())) {
    return beside_wide_constant(twin, e->getOperator(), form.LHS, form.RHS);
  }
  const std::string left = duration_of(twin, form.LHS);
  return Code{cat(left, ".compared(", duration_of(twin, form.RHS),
                  ", [](const auto& gl_a, const auto& gl_b) { return gl_a ", e->getOpcodeStr(), " gl_b; })"),
              true};
}

std::optional<Code> duration_construction(Twin& twin, const CXXConstructExpr* e) {
  const QualType type = e->getType();
  if (!is_timed(type) || e->getNumArgs() != 1) return std::nullopt;
  if (std::optional<Code> constant = constant_time(twin, e)) return constant;
  const Expr* source = e->getArg(0);
  if (is_timed(source->getType())) return result_of(twin, duration_of(twin, source), type);
  if (role_of(twin.program, source->getType()) != Role::number) return std::nullopt;
  return with_ticks(twin, number_operand(twin, source, tick_type(type)), type);
}

}  // namespace graphlift::rules
