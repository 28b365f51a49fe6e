#include "rules/expressions/conditionals.h"

#include "analysis/library/arrays.h"
#include "analysis/walk.h"
#include "rules/expressions/evaluation_order.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string choose(Twin& twin, const ConditionalOperator* e, const std::string& type,
                   llvm::function_ref<std::string(const Expr*)> side) {
  const std::string condition = number(twin, e->getCond());
  const std::string first = side(e->getTrueExpr());
  return cat("gl_::choose<", type, ">(", condition, ", ", first, ", ", side(e->getFalseExpr()), ')');
}

Code by_value(Twin& twin, const ConditionalOperator* e) {
  const QualType type = e->getType()->isArrayType() ? twin.context.getArrayDecayedType(e->getType()) : e->getType();
  if (!require_copyable(twin, type, e->getExprLoc())) return {};
  const std::string name = value_type_name(twin, type);
  const std::string text = choose(twin, e, name, [&](const Expr* side) {
    if (side->getType()->isVoidType()) return cat("[&] { ", discarded(twin, side), "; }");
    const std::optional<Code> nested = conditional_value(twin, side);
    // A copy reads its source's text itself.
    if (is_string(type)) twin.uses.bound_to_reference = unwrapped(side);
    const Code code = nested ? *nested : expression(twin, side);
    return cat("[&] { return ", side->isGLValue() ? cat("gl_::hold<", name, ">(", code.text, ')') : code.text, "; }");
  });
  const Code result{text, !twin.program.is_tensor(type)};
  return may_hold_staged_value(twin.program, type) ? result : Code{plain(result)};
}

/// Whether the glvalue may be a temporary, which would die with the lambda that it is made in.
bool may_be_temporary(const Twin& twin, const Expr* side) {
  const Expr* inner = unwrapped(side);
  if (const auto* nested = dyn_cast<ConditionalOperator>(inner); nested != nullptr && nested->isGLValue()) {
    return may_be_temporary(twin, nested->getTrueExpr()) || may_be_temporary(twin, nested->getFalseExpr());
  }
  if (side->getType()->isVoidType() || (side->isLValue() && !side->getType().isConstQualified())) return false;
  bool found = false;
  walk(side, twin.context,
       [&](const Stmt* node, SourceLocation /*at*/) { found = found || isa<MaterializeTemporaryExpr>(node); });
  return found || side->isXValue();
}

}  // namespace

Code short_circuit(Twin& twin, const BinaryOperator* e) {
  const std::string left = number(twin, e->getLHS());
  const char* function = e->getOpcode() == BO_LAnd ? "gl_::and_(" : "gl_::or_(";
  return {cat(function, left, ", [&] { return ", number(twin, e->getRHS()), "; })"), true};
}

Code conditional(Twin& twin, const ConditionalOperator* e) {
  if (e->getType()->isVoidType()) return {discarded_conditional(twin, e)};
  if (e->isPRValue()) return by_value(twin, e);
  if (may_be_temporary(twin, e)) {
    if (e->isLValue() || graph_name(twin.program, e->getType()) == "Element") {
      return twin.refuse(e, Refusal::chosen_temporary);
    }
    return {cat("gl_::hold<", value_type_name(twin, e->getType()), ">(", by_value(twin, e).text, ").object")};
  }
  const QualType type = e->getType();
  const bool is_tensor = twin.program.is_tensor(type);
  const std::string name =
      is_tensor ? cat(type.isConstQualified() ? "const " : "", "::graph::Tensor&") : type_name(twin, type) + "&";
  return {choose(twin, e, name, [&](const Expr* side) {
    return cat("[&]() -> ", side->getType()->isVoidType() ? "void" : name, " { return ", expression(twin, side).text,
               "; }");
  })};
}

std::string discarded_conditional(Twin& twin, const ConditionalOperator* e) {
  return choose(twin, e, "void", [&](const Expr* side) { return cat("[&] { ", discarded(twin, side), "; }"); });
}

std::optional<std::string> on_each_side(Twin& twin, const Expr* object, const std::string& type,
                                        llvm::function_ref<std::string(const std::string&)> use) {
  const auto* choice = dyn_cast<ConditionalOperator>(unwrapped(object));
  if (choice == nullptr || !choice->isLValue() || may_be_temporary(twin, choice) ||
      choice->getTrueExpr()->getType()->isVoidType() || choice->getFalseExpr()->getType()->isVoidType()) {
    return std::nullopt;
  }
  return choose(twin, choice, type, [&](const Expr* side) {
    const std::optional<std::string> nested = on_each_side(twin, side, type, use);
    return cat("[&]() -> ", type, " { return ", nested ? *nested : use(expression(twin, side).text), "; }");
  });
}

std::optional<Code> conditional_value(Twin& twin, const Expr* glvalue) {
  const auto* choice = dyn_cast<ConditionalOperator>(unwrapped(glvalue));
  if (choice == nullptr || !choice->isGLValue() || choice->getType()->isArrayType()) return std::nullopt;
  return as_ordered_operand(twin, choice, /*is_value=*/true, [&] { return by_value(twin, choice); });
}

}  // namespace graphlift::rules
