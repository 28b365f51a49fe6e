/// A lambda in a twin is a twin itself. What it captures by copy is held, so a staged number goes along.
///
///   [k](int i) { return i * k; }
/// becomes
///   [&, k = gl_::hold<int>(k)](gl_::Held<int> gl_i) -> gl_::Number<int> { ... gl_::get(k.object) ... }
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

Code lambda(Twin& twin, const clang::LambdaExpr* e);

/// A generic lambda has a body for each of its specialisations. This first argument picks one.
std::string specialisation_tag(const clang::FunctionDecl* call_operator);

}  // namespace graphlift::rules
