/// Built-in operators. Values are `Number`s, which overload them, and a number is written through its address.
///
///   total += n / 2
/// becomes
///   gl_::at(total) += gl_::get(n) / 2
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Whether the order of this operand and another can show.
bool may_have_effects(const Twin& twin, const clang::Expr* e);

Code unary_operator(Twin& twin, const clang::UnaryOperator* e);
Code binary_operator(Twin& twin, const clang::BinaryOperator* e);

}  // namespace graphlift::rules
