#include "rules/library/tuple_comparisons.h"

#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

const CallExpr* as_tie(const Expr* e) {
  const auto* call = dyn_cast<CallExpr>(unwrapped(e));
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && callee->isInStdNamespace() && callee->getNameAsString() == "tie" ? call : nullptr;
}

bool holds_numbers(const Twin& twin, const Expr* e) {
  if (!llvm::is_contained({"pair", "tuple"}, std_name(e->getType()))) return false;
  return llvm::all_of(part_types(twin.program, e->getType()), [&](QualType part) {
    if (as_tie(e) != nullptr) part = part.getNonReferenceType();
    return role_of(twin.program, part) == Role::number && !part->isEnumeralType();
  });
}

std::string operand(Twin& twin, const Expr* e) {
  const CallExpr* tie = as_tie(e);
  if (tie == nullptr) return expression(twin, e).text;
  std::vector<std::string> objects;
  for (const Expr* each : tie->arguments()) objects.push_back(expression(twin, each).text);
  return cat("::std::tie(", commas(objects), ')');
}

}  // namespace

std::optional<Code> tuple_comparison(Twin& twin, BinaryOperatorKind op, const Expr* left, const Expr* right) {
  if (!holds_numbers(twin, left) || !holds_numbers(twin, right)) return std::nullopt;
  const std::string first = operand(twin, left);
  const bool is_reversed = op == BO_GT || op == BO_GE;
  const std::string second = operand(twin, right);
  const char* member = op == BO_EQ ? "equal" : op == BO_LT || op == BO_GT ? "less" : "less_or_equal()";
  return Code{cat("gl_::ordered(", is_reversed ? second : first, ", ", is_reversed ? first : second, ").", member),
              true};
}

}  // namespace graphlift::rules
