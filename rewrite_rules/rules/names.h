// Spellings that mean the same anywhere in a twin.
#pragma once

#include <optional>
#include <string>

#include "rules/twin.h"

namespace graphlift::rules {

/// Nothing for a type without a name here: a closure, an unnamed class, another function's local one.
std::optional<std::string> try_type_name(Twin& twin, clang::QualType type);
/// Refuses such a type.
std::string type_name(Twin& twin, clang::QualType type);
/// Without `const`.
inline std::string value_type_name(Twin& twin, clang::QualType type) {
  clang::Qualifiers dropped;
  return type_name(twin, twin.context.getUnqualifiedArrayType(type.getCanonicalType(), dropped));
}

/// `::ns::Class::name`, for what is not local.
std::optional<std::string> try_qualified_name(Twin& twin, const clang::NamedDecl* declaration);
/// A template argument that is the address of a function or a variable.
std::optional<std::string> try_address(Twin& twin, const clang::TemplateArgument& argument);

/// `<int, 3>`, or empty for no arguments.
std::optional<std::string> try_template_arguments(Twin& twin, llvm::ArrayRef<clang::TemplateArgument> arguments);

/// A variable's or parameter's own name, made up where it has none.
std::string local_name(const clang::ValueDecl* variable);

}  // namespace graphlift::rules
