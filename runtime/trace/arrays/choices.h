// An element of an array that the graph does not hold as one value, and whose index is staged.
#pragma once

#include "trace/arrays/position.h"

namespace graph::trace {

inline constexpr std::int64_t kMostChoices = 20'000;

Scalar read_from_table(const Position& position, NumberType type);

// Of an array whose numbers have cells. Each costs nodes for all the numbers that it may be.
Scalar read_chosen(const Position& position, NumberType type);
void write_chosen(const Position& position, const Scalar& value);

/// An array's numbers are on no device of their own, so that any two arrays may meet.
Contents unplaced(Contents numbers);
/// A 1-d tensor of the numbers.
Contents packed(std::span<const Scalar> numbers, NumberType type);

}  // namespace graph::trace
