/// Comparisons of pairs and tuples of numbers.
///
///   std::tie(a, b) < best
/// becomes
///   gl_::ordered(std::tie(a, b), best).less
#pragma once

#include <optional>

#include "rules/twin.h"

namespace graphlift::rules {

/// Nothing for other operands.
std::optional<Code> tuple_comparison(Twin& twin, clang::BinaryOperatorKind op, const clang::Expr* left,
                                     const clang::Expr* right);

}  // namespace graphlift::rules
