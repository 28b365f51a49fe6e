#include "rules/constant_objects.h"

#include "rules/literals.h"
#include "rules/names.h"
#include "rules/tracking.h"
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

}  // namespace

std::optional<std::string> constant_object(Twin& twin, const VarDecl* variable) {
  const QualType type = variable->getType();
  const bool is_computed =
      variable->isConstexpr() || (variable->isStaticLocal() && variable->hasConstantInitialization());
  const APValue* value = is_computed && type->isRecordType() ? variable->evaluateValue() : nullptr;
  const std::optional<std::string> braces = value != nullptr ? initialiser(twin, type, *value) : std::nullopt;
  if (!braces || !require_copyable(twin, type, variable->getLocation())) return std::nullopt;
  const std::string name = value_type_name(twin, type);
  return cat("gl_::hold<", name, ">(", name, *braces, ')');
}

}  // namespace graphlift::rules
