// `std::variant`. The host knows its alternative, so a visit is a plain `if` around calls that Clang resolves.
//
//   std::visit(area, shape)
// becomes
//   [&](auto&& v) { if (v.index() == 0) { return area_of_circle(std::get<0>(v)); } return area_of_wall(...); }(shape)
#include <clang/AST/DeclTemplate.h>

#include "analysis/types.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/library_calls.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/tracking.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_variant(QualType type) { return std_name(type) == "variant"; }

std::vector<QualType> alternatives(QualType variant) {
  std::vector<QualType> types;
  const auto* instance = cast<ClassTemplateSpecializationDecl>(variant->getAsCXXRecordDecl());
  for (const TemplateArgument& each : instance->getTemplateArgs()[0].pack_elements()) types.push_back(each.getAsType());
  return types;
}

/// The position of the alternative that a template argument names, by its index or its type.
std::size_t position_of(const Twin& twin, QualType variant, const TemplateArgument& named) {
  if (named.getKind() == TemplateArgument::Integral) return named.getAsIntegral().getZExtValue();
  const std::vector<QualType> types = alternatives(variant);
  const auto is_named = [&](QualType each) { return twin.context.hasSameType(each, named.getAsType()); };
  return static_cast<std::size_t>(llvm::find_if(types, is_named) - types.begin());
}

Code with_alternative(Twin& twin, QualType variant, std::size_t position, Expressions arguments) {
  if (!require_copyable(twin, variant, twin.position.place)) return {};
  const QualType type = alternatives(variant)[position];
  const std::string value = arguments.empty() ? member_value(twin, type, nullptr) : emplaced(twin, arguments, type);
  return {cat("gl_::with_alternative<", value_type_name(twin, variant), ", ", position, ">(", value, ')'), true};
}

/// Calls the visitor with `chosen`, and with the alternative of each of the other variants.
std::string visits(Twin& twin, const Expr* visitor, Expressions variants, std::vector<const Expr*> chosen,
                   QualType result) {
  if (variants.empty()) return returned(twin, resolve_call(twin, visitor, chosen), result);
  const Expr* variant = variants.front();
  const std::string object = cat("gl_::lvalue(", expression(twin, variant).text, ')');
  const std::vector<QualType> types = alternatives(variant->getType());
  std::string text;
  chosen.emplace_back();
  for (std::size_t i = 0; i < types.size(); ++i) {
    const QualType type = variant->getType().isConstQualified() ? types[i].withConst() : types[i];
    chosen.back() = operand(twin, cat("::std::get<", i, ">(", object, ')'), type, variant->getValueKind());
    // For a variant without a value, the last `get` throws what `visit` does.
    if (i + 1 < types.size()) text += cat("if (", object, ".index() == ", i, ") ");
    text += cat("{ ", visits(twin, visitor, variants.drop_front(), chosen, result), " } ");
  }
  return text;
}

std::optional<Code> visit(Twin& twin, const CallParts& parts) {
  const Expressions variants = llvm::ArrayRef(parts.arguments).drop_front();
  const auto is_known = [&](const Expr* e) { return is_variant(e->getType()); };
  if (!is_callable(twin, parts.arguments.front()) || !llvm::all_of(variants, is_known)) return std::nullopt;
  std::vector<std::string> texts;
  for (const Expr* variant : variants) {
    if (!require_walkable(twin, variant->getType(), variant->getExprLoc())) return Code{};
    texts.push_back(expression(twin, variant).text);
  }
  const Callable given = callable(twin, parts.arguments.front(), Ownership::borrow);
  const QualType result = parts.callee->getReturnType();
  const auto body = [&](Expressions operands) { return visits(twin, given.function, operands, {}, result); };
  return twin_result(twin, cat(operand_lambda(twin, given.capture, variants, body), '(', commas(texts), ')'), result);
}

std::optional<Code> method(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  if (name == "index" || name == "valueless_by_exception") {
    return Code{cat(accessed_object(twin, parts.object), '.', name, "()")};
  }
  if (name != "emplace") return std::nullopt;
  const std::size_t position = position_of(twin, type, parts.callee->getTemplateSpecializationArgs()->get(0));
  const std::string object = accessed_object(twin, parts.object);
  return Code{cat("::std::get<", position, ">(gl_::replaced(", object,
                  ") = ", with_alternative(twin, type, position, parts.arguments).text, ')')};
}

}  // namespace

std::optional<LibraryType> variant_type(QualType type) {
  return is_variant(type) ? std::optional(LibraryType{Role::carrier, alternatives(type)}) : std::nullopt;
}

std::optional<Code> variant_call(Twin& twin, const CallParts& parts) {
  if (parts.object != nullptr) {
    const QualType type = object_type(twin, parts);
    return is_variant(type) ? method(twin, parts, type) : std::nullopt;
  }
  const StringRef name = callee_name(parts);
  if (name == "visit") return visit(twin, parts);
  if (name != "holds_alternative" && name != "get_if") return std::nullopt;
  const Expr* given = parts.arguments.front();
  if (!require_walkable(twin, given->getType(), given->getExprLoc())) return Code{};
  const std::string object = plain(twin, given);
  return Code{cat(library_callee(twin, parts), '(',
                  name == "get_if" ? cat("gl_::inspected_target<gl_twins>(", object, ')') : object, ')')};
}

std::optional<Code> variant_construction(Twin& twin, const CXXConstructExpr* e) {
  const QualType type = e->getType();
  if (!is_variant(type)) return std::nullopt;
  const Expressions arguments(e->getArgs(), e->getNumArgs());
  if (arguments.empty()) return default_variant(twin, type);
  const TemplateArgumentList* deduced = e->getConstructor()->getTemplateSpecializationArgs();
  if (std_name(arguments[0]->getType()).starts_with("in_place_")) {
    return with_alternative(twin, type, position_of(twin, type, deduced->get(0)), arguments.drop_front());
  }
  // libstdc++ names the alternative that overload resolution picks.
  const TemplateParameterList* parameters = e->getConstructor()->getPrimaryTemplate()->getTemplateParameters();
  for (const auto [parameter, argument] : llvm::zip(*parameters, deduced->asArray())) {
    if (parameter->getName() == "_Tj")
      return with_alternative(twin, type, position_of(twin, type, argument), arguments);
  }
  return twin.refuse(e, Refusal::odd_construction, spelt_type(twin, type));
}

Code default_variant(Twin& twin, QualType type) { return with_alternative(twin, type, 0, {}); }

}  // namespace graphlift::rules
