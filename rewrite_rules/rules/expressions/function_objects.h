/// `std::function`; see `graph/staging/functions.hpp`. A call goes through a dispatcher, which tries each target that
/// the function may have been given outside.
///
///   rate(step)
/// calls
///   static gl_::Number<double> gl_call_0(const std::function<double(int)>& gl_function, int& gl_argument0) {
///     if (auto* gl_target = gl_::target_of<gl_twins, Decay>(gl_function)) { return ... gl_operator_1(*gl_target, ...);
///     } return gl_::call_function<std::bad_function_call>("", gl_function, gl_argument0);
///   }
#pragma once

#include "rules/expressions/calls.h"
#include "rules/twin.h"

namespace graphlift::rules {

bool is_function_object(clang::QualType type);

/// Whether this is a parameter or capture that no twin can have made, so that the host may call it.
bool is_callers_function(const Twin& twin, const clang::ValueDecl* variable);

/// The types of the targets from outside, which are then tracked.
std::vector<std::string> target_types(Twin& twin, clang::QualType wrapper);

/// A `std::function` of this type, as a `Held`. `source` may be null.
std::string make_function_object(Twin& twin, clang::QualType type, const clang::Expr* source);

/// Its methods and operators. Nothing for another call.
std::optional<Code> function_object_form(Twin& twin, const CallParts& parts);

}  // namespace graphlift::rules
