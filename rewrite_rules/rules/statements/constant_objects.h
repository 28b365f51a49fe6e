// Objects that the compiler has computed. Running their initialiser again could give another value, since
// `std::is_constant_evaluated()` is false in a twin.
//
//   constexpr Grid grid = make_grid();
// becomes
//   const Grid&& grid = gl_::hold<Grid>(Grid{4, {0.5, 1.5}}).object;
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// The variable's value as a `Held`, if it is a constant number or aggregate of numbers. Refuses any other constant
/// that running its initialiser would change.
std::optional<std::string> constant_object(Twin& twin, const clang::VarDecl* variable);

}  // namespace graphlift::rules
