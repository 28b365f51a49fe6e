/// A `std::function` that a graph function makes. The twin's takes its arguments where they lie, and gives a staged
/// value.
///
///   std::function<double(int)> f = lambda;
/// becomes
///   std::function<gl_::Staged<double>(int&)> f = [&, gl_function = lambda](auto&& argument) { ... };
#pragma once

#include "rules/expressions/calls.h"

namespace graphlift::rules {

bool is_function_object(clang::QualType type);
/// Whether this is a parameter or capture that only the host calls, and that so keeps its own type.
bool is_callers_function(const Twin& twin, const clang::ValueDecl* variable);

/// The twin's type.
std::string function_object_type(Twin& twin, clang::QualType type);
Code make_function_object(Twin& twin, const clang::CXXConstructExpr* e);
/// Its call, and its test for being empty. Refuses the other methods.
Code function_object_method(Twin& twin, const CallParts& parts);

}  // namespace graphlift::rules
