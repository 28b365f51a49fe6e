#pragma once

#include <optional>
#include <string>

#include "analysis/program.h"
#include "checks/refusals.h"
#include "rules/includes.h"

namespace graphlift::rules {

/// The main file with a dispatch in each graph function, and their twins at its end. Nothing when it has no graph
/// function. What cannot be staged goes to `refusals`, and the text is then of no use.
std::optional<std::string> rewrite(const Program& program, const Includes& includes, Refusals& refusals);

}  // namespace graphlift::rules
