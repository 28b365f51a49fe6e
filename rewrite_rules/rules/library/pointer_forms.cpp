// Smart pointers, and the variables that a first call puts into one of those or into an `optional`.
#include "analysis/library/library_types.h"
#include "rules/arrays/arrays.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// The type of what an `optional` or smart pointer holds, if that is or contains a `Variable`.
std::optional<QualType> variable_owner(const Twin& twin, QualType holder) {
  if (!is_smart_pointer(holder) && std_name(holder) != "optional") return std::nullopt;
  const QualType type = part_types(twin.program, holder).front();
  const auto is_variable = [&](QualType part) { return graph_name(twin.program, part) == "Variable"; };
  return any_part(twin.program, type, {.pointers = false}, is_variable) ? std::optional(type) : std::nullopt;
}

/// The object in `T(x)`, `make_unique<T>(x)`, `new T(x)` and their like, as a `Held`.
std::optional<std::string> new_object(Twin& twin, const Expr* e, QualType type) {
  const Expr* inner = unwrapped(e);
  if (twin.context.hasSameUnqualifiedType(inner->getType(), type)) return held(twin, inner, type);
  if (const auto* cast = dyn_cast<CastExpr>(inner)) return new_object(twin, cast->getSubExpr(), type);
  if (const auto* made = dyn_cast<CXXNewExpr>(inner); made != nullptr && made->hasInitializer() && !made->isArray()) {
    return new_object(twin, made->getInitializer(), type);
  }
  if (const auto* made = dyn_cast<CXXConstructExpr>(inner); made != nullptr && made->getNumArgs() == 1) {
    return variable_owner(twin, made->getType()) ? new_object(twin, made->getArg(0), type) : std::nullopt;
  }
  const auto* call = dyn_cast<CallExpr>(inner);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || !callee->isInStdNamespace() || !StringRef(callee->getNameAsString()).starts_with("make_")) {
    return std::nullopt;
  }
  const std::optional<QualType> made = variable_owner(twin, call->getType());
  return made && twin.context.hasSameType(*made, type) ? std::optional(emplaced(twin, call, type)) : std::nullopt;
}

std::optional<Code> creation(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  const bool replaces = parts.callee->getOverloadedOperator() == OO_Equal || name == "reset";
  std::optional<std::string> value;
  if (name == "emplace") value = emplaced(twin, parts.call, type);
  if (replaces && parts.arguments.size() == 1) value = new_object(twin, parts.arguments.front(), type);
  if (!value) return std::nullopt;
  const std::string text =
      cat("gl_::give_variables<gl_twins>(", accessed_object(twin, parts.object), ", ", *value, ')');
  return Code{name == "emplace" ? text + ".value()" : text};
}

std::optional<Code> access(Twin& twin, const CallParts& parts) {
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  const auto target = [&] { return cat("gl_::intact(", accessed_object(twin, parts.object), ").get()"); };
  if (op == OO_Star) return Code{cat("gl_::pointee(", target(), ')')};
  if (op == OO_Arrow || callee_name(parts) == "get") return Code{target()};
  if (isa<CXXConversionDecl>(parts.callee)) return Code{cat('(', target(), " != nullptr)")};
  return std::nullopt;
}

/// Comparisons that read nothing but the pointer.
std::optional<Code> comparison(Twin& twin, const CallParts& parts) {
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  const auto is_shallow = [](const Expr* e) { return is_smart_pointer(e->getType()); };
  if ((op != OO_EqualEqual && op != OO_ExclaimEqual) || llvm::none_of(parts.arguments, is_shallow)) return std::nullopt;
  const std::string left = plain(twin, parts.arguments[0]);
  const std::string right = plain(twin, parts.arguments[1]);
  if (llvm::all_of(parts.arguments, is_shallow)) {
    return Code{cat(op == OO_ExclaimEqual ? "!" : "", "gl_::compared(", left, ").equals(", right, ')')};
  }
  return Code{cat('(', left, ' ', getOperatorSpelling(op), ' ', right, ')')};
}

}  // namespace

std::optional<Code> pointer_form(Twin& twin, const CallParts& parts) {
  if (parts.object == nullptr) return comparison(twin, parts);
  const QualType type = object_type(twin, parts);
  if (const std::optional<QualType> owner = variable_owner(twin, type)) {
    if (std::optional<Code> code = creation(twin, parts, *owner)) return code;
  }
  if (shares_member(parts.call)) {
    const std::string source = unannounced(twin, parts.arguments.front());
    return Code{cat("gl_::share_with<gl_twins>(", source, ", ", unannounced(twin, parts.object), ')')};
  }
  return is_smart_pointer(type) ? access(twin, parts) : std::nullopt;
}

}  // namespace graphlift::rules
