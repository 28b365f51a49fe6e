/// An array that is only another name for the first member of its union. A trace knows no such array, so it is used
/// through a pointer to the numbers that it does know.
///
///   v[i]  // union { struct { float x, y; }; float v[2]; };
/// is staged like
///   (&x)[i]
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// An element of such an array, or the pointer that it decays to. Refuses its other uses. Nothing for another
/// expression.
std::optional<Code> union_array(Twin& twin, const clang::Expr* e);

}  // namespace graphlift::rules
