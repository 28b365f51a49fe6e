#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backends/backend.h"

namespace graph::test {

/// Seeds 0 to `usual_count` - 1, or those of `GRAPHLIFT_SEEDS=FIRST:COUNT`.
std::vector<std::uint64_t> seeds_to_try(std::uint64_t usual_count);

/// Runs the seed's graph on several inputs: as made on the interpreter, and optimised on `backend`. Returns nothing
/// when results and effects agree and the inputs are unchanged, and else what differs, with both graphs.
std::string find_difference(std::uint64_t seed, backends::Backend& backend);

}  // namespace graph::test
