/// Library functions that have a form which works on staged numbers, in `graph/staging/library.hpp`, and those that
/// only hand out part of an object and so need nothing from the host.
///
///   std::sqrt(x)
/// becomes
///   gl_::math("sqrt", gl_::get(x))
#pragma once

#include "rules/expressions/calls.h"

namespace graphlift::rules {

/// Nothing for a callee without one. Refuses a call whose form would leave out an operation of the user's.
std::optional<Code> staged_form(Twin& twin, const CallParts& parts);

// By family.
std::optional<Code> graph_form(Twin& twin, const CallParts& parts);
std::optional<Code> size_form(Twin& twin, const CallParts& parts);
std::optional<Code> gradient_form(Twin& twin, const CallParts& parts);
std::optional<Code> math_form(Twin& twin, const CallParts& parts);
std::optional<Code> utility_form(Twin& twin, const CallParts& parts);
std::optional<Code> container_form(Twin& twin, const CallParts& parts);
std::optional<Code> pointer_form(Twin& twin, const CallParts& parts);
std::optional<Code> algorithm_form(Twin& twin, const CallParts& parts);
/// The call of `std::plus` and its like.
std::optional<Code> operation_form(Twin& twin, const CallParts& parts);

/// The type of a method's object as the user wrote it, before its conversion to a base inside the library.
clang::QualType object_type(const Twin& twin, const CallParts& parts);
/// Empty for an operator.
llvm::StringRef callee_name(const CallParts& parts);

/// The conversion of a number or a tensor to a `WindowBound`.
Code window_bound(Twin& twin, const clang::Expr* source);

}  // namespace graphlift::rules
