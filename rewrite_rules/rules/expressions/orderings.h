/// `<=>` and its results. A defaulted one has a body in the syntax tree, and gets a twin like any other function.
///
///   (a <=> b) < 0
/// becomes
///   gl_::signs_of(gl_::ordering_of<std::strong_ordering>(gl_::signs_of(gl_::get(a), gl_::get(b)))).less
#pragma once

#include "rules/expressions/calls.h"
#include "rules/twin.h"

namespace graphlift::rules {

/// The built-in `<=>` of numbers, and a comparison that C++ rewrites to the program's own. Nothing for any other.
std::optional<Code> three_way_comparison(Twin& twin, const clang::Expr* e);

/// The operators, conversions and tests of an ordering. Nothing for another call.
std::optional<Code> ordering_form(Twin& twin, const CallParts& parts);

}  // namespace graphlift::rules
