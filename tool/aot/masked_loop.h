// In a loop that `vmap` has batched, each item has its own counter, which stands still once a mask has the item out.
// An interval over all items would never move on, so this follows one item that stays in.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>
#include <span>

#include "aot/interval.h"

namespace graphlift::aot {

/// The most trips at whose start any element of the loop's argument number `mask` is true, unless that is over `most`.
/// `first` has the arguments of the first trip, and `anywhere` gives a value's interval on any trip.
std::optional<std::int64_t> trips_of_one_item(const graph::ir::Node& loop, std::size_t mask,
                                              std::span<const Interval> first, std::int64_t most,
                                              llvm::function_ref<Interval(const graph::ir::Value*)> anywhere);

}  // namespace graphlift::aot
