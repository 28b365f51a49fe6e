#pragma once

#include <span>
#include <string>

#include "profile/record.h"

namespace graphlift {

/// What `advise --html` writes: one page, which has no scripts and loads nothing.
std::string page_of(std::span<const graph::profile::Record> records);

}  // namespace graphlift
