#pragma once

#include "analysis/program.h"

namespace graphlift {

/// Whether this is a copy or move operation that the user wrote, and that does just what the compiler's would: it gives
/// each member the value of the same member of its source. A trace may then run it as often as it likes.
bool is_memberwise(const Program& program, const clang::FunctionDecl* function);

}  // namespace graphlift
