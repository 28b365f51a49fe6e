#pragma once

#include <optional>

#include "analysis/program.h"
#include "checks/refusals.h"
#include "rules/emission/expansions.h"
#include "rules/emission/includes.h"
#include "rules/emission/macro_uses.h"
#include "rules/rewritten.h"

namespace graphlift::rules {

/// The main file with a dispatch in each graph function, and their twins at its end. Nothing when it has no graph
/// function under any macros, or when there are `refusals`, which gain what cannot be staged.
std::optional<Rewritten> rewrite(const Program& program, const Includes& includes, const MacroUses& macros,
                                 const Expansions& expansions, Refusals& refusals);

/// Only finds what cannot be staged.
void rehearse(const Program& program, Refusals& refusals);

}  // namespace graphlift::rules
