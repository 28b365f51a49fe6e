// Twins are written from the text that the preprocessor chose, with the values that macros had. These directives go
// at the top of the output, and stop a compiler that would choose otherwise.
//
//   #if !(!defined(NDEBUG))
//   #error "a.cpp:7 was transpiled with !defined(NDEBUG); ..."
//   #endif
#pragma once

#include "rules/emission/macro_uses.h"
#include "rules/rewritten.h"
#include "rules/unit.h"

namespace graphlift::rules {

/// Fills in the checks of `result`. In a source without twins, they cover only the graph functions that `#if` hid.
void add_macro_checks(const Unit& unit, const MacroUses& uses, Rewritten& result);

}  // namespace graphlift::rules
