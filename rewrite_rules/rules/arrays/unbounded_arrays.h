/// A global array of unknown bound. A trace cannot know its extent, so it is used as a pointer from outside.
///
///   table[i]  // extern const float table[];
/// is staged like
///   first[i]  // const float* const first = table;
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// The pointer that such an array decays to. Nothing for another array.
std::optional<Code> unbounded_array(Twin& twin, const clang::Expr* array);

}  // namespace graphlift::rules
