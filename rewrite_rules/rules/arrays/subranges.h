/// The `std::ranges::subrange` that an algorithm returns, as in `v.erase(std::ranges::unique(v).begin(), v.end())`.
#pragma once

#include <optional>

#include "rules/expressions/calls.h"
#include "rules/twin.h"

namespace graphlift::rules {

/// Whether it is one of two staged positions.
bool is_subrange(clang::QualType type);

/// `begin`, `end`, `size` and `empty`. Any other method is refused.
std::optional<Code> subrange_call(Twin& twin, const CallParts& parts);

}  // namespace graphlift::rules
