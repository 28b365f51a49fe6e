#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "driver/findings.h"

namespace graphlift {

/// The edits of a finding and of its notes, which hold those for a cause in a helper.
std::vector<Edit> fixes_of(const Finding& finding);

/// Applies each edit once, but none that overlaps an earlier one, and returns how many each file got. Throws `Misuse`
/// for a file that has changed since it was parsed, before any is written.
std::map<std::filesystem::path, std::size_t> apply_fixes(const std::vector<Finding>& findings);

}  // namespace graphlift
