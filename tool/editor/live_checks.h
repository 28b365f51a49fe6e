#pragma once

namespace graphlift {

/// Makes each parse of clangd's report the refusals too. Call it before clangd starts.
void register_live_checks();

}  // namespace graphlift
