// The page's plots, as SVG.
#pragma once

#include "graphs/advice.h"

namespace graphlift {

/// Both ways, with the time to compile. They cross at the break-even.
std::string plot_of_totals(const Advice& advice);
/// The first calls of each way, on a logarithmic scale.
std::string plot_of_calls(const graph::profile::Record& record);

}  // namespace graphlift
