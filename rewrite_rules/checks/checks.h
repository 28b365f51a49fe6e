#pragma once

#include "analysis/program.h"
#include "checks/refusals.h"

namespace graphlift {

/// Runs every check on the program's graph functions and on what they reach.
void run_checks(const Program& program, Refusals& refusals);

}  // namespace graphlift
