#include "rules/expressions/orderings.h"

#include <llvm/ADT/StringSwitch.h>

#include "analysis/types.h"
#include "rules/emission/text.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string signs_of(Twin& twin, const Expr* ordering) {
  return cat("gl_::signs_of(", held(twin, ordering, ordering->getType()), ')');
}

Code ordering_of(Twin& twin, QualType type, const std::string& signs) {
  return {cat("gl_::ordering_of<", value_type_name(twin, type), ">(", signs, ')'), true};
}

/// The member of `Signs` that a comparison with 0 asks for. Empty for another function.
StringRef test_of(StringRef function) {
  return llvm::StringSwitch<StringRef>(function)
      .Case("operator<", "less")
      .Case("is_lt", "less")
      .Case("operator>", "greater")
      .Case("is_gt", "greater")
      .Case("operator==", "equal")
      .Case("is_eq", "equal")
      .Case("is_neq", "not_equal()")
      .Case("operator<=", "less_or_equal()")
      .Case("is_lteq", "less_or_equal()")
      .Case("operator>=", "greater_or_equal()")
      .Case("is_gteq", "greater_or_equal()")
      .Default("");
}

}  // namespace

std::optional<Code> three_way_comparison(Twin& twin, const Expr* e) {
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(e)) {
    const auto* inner = dyn_cast<CallExpr>(unwrapped(rewritten->getDecomposedForm().InnerBinOp));
    const FunctionDecl* callee = inner != nullptr ? inner->getDirectCallee() : nullptr;
    if (callee == nullptr || callee->getOverloadedOperator() != OO_Spaceship || !twin.program.has_twin(callee))
      return std::nullopt;
    return expression(twin, rewritten->getSemanticForm());
  }
  const auto* builtin = dyn_cast<BinaryOperator>(e);
  if (builtin == nullptr || builtin->getOpcode() != BO_Cmp ||
      role_of(twin.program, builtin->getLHS()->getType()) != Role::number) {
    return std::nullopt;
  }
  const std::string left = number(twin, builtin->getLHS());
  return ordering_of(twin, e->getType(), cat("gl_::signs_of(", left, ", ", number(twin, builtin->getRHS()), ')'));
}

std::optional<Code> ordering_form(Twin& twin, const CallParts& parts) {
  if (!in_standard_library(parts.callee)) return std::nullopt;
  if (parts.object != nullptr) {
    if (!isa<CXXConversionDecl>(parts.callee) || !is_ordering(parts.object->getType())) return std::nullopt;
    return ordering_of(twin, parts.call->getType(), signs_of(twin, parts.object));
  }
  const auto is_operand = [](const Expr* each) { return is_ordering(each->getType()); };
  const std::string name = parts.callee->getNameAsString();
  const StringRef test = test_of(name);
  if (llvm::none_of(parts.arguments, is_operand) || (test.empty() && name != "operator<=>")) return std::nullopt;
  const Expr *first = parts.arguments.front(), *last = parts.arguments.back();
  const std::string signs = is_operand(first) ? signs_of(twin, first) : signs_of(twin, last) + ".reversed()";
  if (test.empty()) return ordering_of(twin, parts.call->getType(), signs);
  if (first != last && is_operand(first) && is_operand(last))
    return Code{cat(signs, ".same_as(", signs_of(twin, last), ')'), true};
  return Code{cat("gl_::Number<bool>(", signs, '.', test, ')'), true};
}

}  // namespace graphlift::rules
