#include "rules/expressions/literals.h"

#include <array>
#include <charconv>

#include "rules/names.h"
#include "rules/rewritten.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

template <class T>
std::string shortest(T value) {
  std::array<char, 40> digits{};
  std::string text(digits.begin(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string floating(llvm::APFloat value, bool is_single) {
  const char* suffix = is_single ? "f" : "";
  const bool is_negative = value.isNegative();
  value.clearSign();
  std::string text;
  if (value.isNaN()) {
    text = cat("__builtin_nan", suffix, "(\"\")");
  } else if (value.isInfinity()) {
    text = cat("__builtin_inf", suffix, "()");
  } else {
    text = (is_single ? shortest(value.convertToFloat()) : shortest(value.convertToDouble())) + suffix;
  }
  return is_negative ? cat("(-", text, ')') : text;
}

std::optional<std::string> integer(Twin& twin, const llvm::APSInt& value, QualType type) {
  if (type->isBooleanType()) return value.isZero() ? "false" : "true";
  if (type->isSpecificBuiltinType(BuiltinType::Int) && !value.isNegative()) return llvm::toString(value, 10);
  const std::optional<std::string> name = try_type_name(twin, type.getUnqualifiedType());
  if (!name) return std::nullopt;
  // The lowest value has no literal, but the one above it has.
  const std::string digits =
      value.isNegative() ? cat(value.getSExtValue() + 1, "LL - 1") : cat(value.getZExtValue(), 'U');
  return cat("static_cast<", *name, ">(", digits, ')');
}

}  // namespace

std::optional<std::string> number_literal(Twin& twin, const APValue& value, QualType type) {
  if (value.isInt()) return integer(twin, value.getInt(), type);
  if (value.isFloat()) return floating(value.getFloat(), twin.context.getTypeSize(type) == 32);
  return std::nullopt;
}

std::optional<std::string> folded(Twin& twin, const Expr* e) {
  const QualType type = e->getType();
  Expr::EvalResult result;
  if (role_of(twin.program, type) != Role::number || e->isValueDependent() || e->HasSideEffects(twin.context, false) ||
      !e->EvaluateAsRValue(result, twin.context) || result.HasSideEffects) {
    return std::nullopt;
  }
  return number_literal(twin, result.Val, type);
}

Code string_literal(Twin& twin, const StringLiteral* literal) {
  if (!literal->isOrdinary()) return twin.refuse(literal, Refusal::prefixed_string);
  if (literal->containsNonAscii() &&
      twin.program.preprocessor().getIdentifierInfo(kOtherCharsetMacro)->hasMacroDefinition())
    return twin.refuse(literal, Refusal::other_charset);
  return {quoted(literal->getBytes())};
}

}  // namespace graphlift::rules
