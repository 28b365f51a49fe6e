#pragma once

#include <span>
#include <string>

#include "profile/record.h"

namespace graphlift {

/// What `advise` prints.
std::string summary_of(std::span<const graph::profile::Record> records);

/// Of a line's time in the rehearsal, from 0 to 100.
int percent_of(const graph::profile::LineCost& line, const graph::profile::Rehearsal& rehearsal);

}  // namespace graphlift
