#pragma once

#include <vector>

#include "analysis/program.h"
#include "checks/refusals.h"

namespace graphlift {

/// All that transpiling would refuse, for the editors and plugins, which write nothing.
std::vector<Refused> inspect(Program&& program);

}  // namespace graphlift
