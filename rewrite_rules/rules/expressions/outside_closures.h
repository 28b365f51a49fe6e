/// Lambdas that are made outside graph functions and passed in; see `graph/staging/closures.hpp`.
///
///   f(x)
/// becomes
///   gl_operator_1(*std::get<0>(f.gl_captures), std::get<1>(f.gl_captures), x)
#pragma once

#include <optional>
#include <vector>

#include "rules/twin.h"

namespace graphlift::rules {

/// The type that twins see. Has the lambda wrapped, and gives nothing where it cannot be.
std::optional<std::string> outside_closure_name(Twin& twin, const clang::CXXRecordDecl* closure);

/// For the target of a `std::function` that cannot be wrapped: the `BareClosure` that twins see, if its layout is sure.
std::optional<std::string> bare_closure_name(Twin& twin, const clang::CXXRecordDecl* closure);

/// The captures of `object`, as the twin of its call operator takes them.
std::vector<std::string> captured_objects(Twin& twin, const clang::CXXRecordDecl* closure, const clang::Expr* object);

}  // namespace graphlift::rules
