/// The functions of `std::ranges` that are no algorithms on a range: `size`, `begin`, `swap`, `min` of two numbers and
/// their like. Each is an object, so the rules for their namesakes in `std` do not see them.
#pragma once

#include <optional>

#include "rules/expressions/calls.h"
#include "rules/twin.h"

namespace graphlift::rules {

std::optional<Code> range_function_call(Twin& twin, const CallParts& parts);

}  // namespace graphlift::rules
