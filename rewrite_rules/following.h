#pragma once

#include "analysis/program.h"

namespace graphlift {

/// If graph code calls a `std::function` from outside, has the program follow each target that can be staged.
///
/// Which of the source's lambdas and functions a call is given is not known until it runs. So one that would be refused
/// is left out, and is an error only for a call that reaches it.
void follow_function_targets(Program& program);

}  // namespace graphlift
