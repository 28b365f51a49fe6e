#include "rules/statements/constant_objects.h"

#include <llvm/ADT/SetVector.h>

#include "analysis/walk.h"
#include "rules/expressions/literals.h"
#include "rules/expressions/variables.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::optional<std::string> initialiser(Twin& twin, QualType type, const APValue& value) {
  if (role_of(twin.program, type) == Role::number) return number_literal(twin, value, type);
  std::vector<std::optional<std::string>> parts;
  if (value.isArray()) {
    const QualType element = twin.context.getAsArrayType(type)->getElementType();
    for (unsigned i = 0; i < value.getArraySize(); ++i) {
      const bool is_listed = i < value.getArrayInitializedElts();
      parts.push_back(initialiser(twin, element, is_listed ? value.getArrayInitializedElt(i) : value.getArrayFiller()));
    }
  } else if (value.isStruct() && type->isAggregateType() && value.getStructNumBases() == 0) {
    for (const FieldDecl* field : type->getAsCXXRecordDecl()->fields())
      parts.push_back(initialiser(twin, field->getType(), value.getStructField(field->getFieldIndex())));
  } else {
    return std::nullopt;
  }
  std::vector<std::string> texts;
  for (const std::optional<std::string>& part : parts) {
    if (!part) return std::nullopt;
    texts.push_back(*part);
  }
  return cat('{', commas(texts), '}');
}

/// The standard library gives the same values either way, so only the user's code counts.
bool asks_for_constant_evaluation(const Twin& twin, const Expr* initial) {
  bool asks = false;
  llvm::SetVector<const FunctionDecl*> reached;
  const auto visit = [&](const Stmt* node, SourceLocation /*at*/) {
    const FunctionDecl* callee = nullptr;
    if (const auto* call = dyn_cast<CallExpr>(node)) callee = call->getDirectCallee();
    if (const auto* made = dyn_cast<CXXConstructExpr>(node)) callee = made->getConstructor();
    if (const auto* lambda = dyn_cast<LambdaExpr>(node)) callee = lambda->getCallOperator();
    if (callee == nullptr) return;
    asks = asks || StringRef(callee->getNameAsString()).ends_with("is_constant_evaluated");
    if (twin.program.in_user_code(callee) && callee->hasBody(callee)) reached.insert(callee);
  };
  walk(initial, twin.context, visit);
  for (std::size_t i = 0; i < reached.size(); ++i) walk(reached[i], visit);
  return asks;
}

}  // namespace

std::optional<std::string> constant_object(Twin& twin, const VarDecl* variable) {
  const QualType type = variable->getType();
  if (role_of(twin.program, type) == Role::number) {
    const APValue* value = is_constant(twin, variable) ? variable->evaluateValue() : nullptr;
    const std::optional<std::string> literal = value != nullptr ? number_literal(twin, *value, type) : std::nullopt;
    return literal ? std::optional(cat("gl_::hold<", value_type_name(twin, type), ">(", *literal, ')')) : std::nullopt;
  }
  const bool is_computed =
      variable->isConstexpr() || (variable->isStaticLocal() && variable->hasConstantInitialization());
  const APValue* value = is_computed && type->isRecordType() ? variable->evaluateValue() : nullptr;
  const std::optional<std::string> braces = value != nullptr ? initialiser(twin, type, *value) : std::nullopt;
  if (!braces && is_computed && variable->hasInit() && asks_for_constant_evaluation(twin, variable->getInit())) {
    return twin.refuse(variable->getLocation(), Refusal::constant_evaluation, quoted_name(variable)).text;
  }
  if (!braces || !require_copyable(twin, type, variable->getLocation())) return std::nullopt;
  const std::string name = value_type_name(twin, type);
  return cat("gl_::hold<", name, ">(", name, *braces, ')');
}

}  // namespace graphlift::rules
