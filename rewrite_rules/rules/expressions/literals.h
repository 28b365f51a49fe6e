#pragma once

#include <optional>
#include <string>

#include "rules/twin.h"

namespace graphlift::rules {

/// A literal with the value and type of a number that Clang can compute, and that has no side effects.
std::optional<std::string> folded(Twin& twin, const clang::Expr* e);

std::optional<std::string> number_literal(Twin& twin, const clang::APValue& value, clang::QualType type);

Code string_literal(Twin& twin, const clang::StringLiteral* literal);

}  // namespace graphlift::rules
