#include "backends/cuda/codegen/cuts.h"

#include <algorithm>
#include <bit>

namespace graph::backends::gpu {
namespace {

/// Below this many elements for each thread, a second pass costs more than it gains.
constexpr Index kLeastPerThread = 8;

Index power_of_two_within(Index count, Index most) {
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(count, 1, most))));
}

Index threads_per_line(const Cut& lines, Index threads) {
  return std::max<Index>(threads / std::max<Index>(lines.outer * lines.inner, 1), 1);
}

}  // namespace

Cut lines_along(const Shape& shape, std::size_t axis) {
  Cut cut{1, shape[axis], 1, 1, 1};
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (other != axis) (other < axis ? cut.outer : cut.inner) *= shape[other];
  }
  return cut;
}

Cut for_reduction(Cut lines, Index threads) {
  constexpr Index kShortRow = 8, kMostChunks = 4096;
  const Index available = threads_per_line(lines, threads);
  // Neighbouring threads should read neighbouring elements: of one row, or of many columns.
  if (lines.length > kShortRow && lines.inner < kWarp) {
    lines.lanes =
        power_of_two_within(lines.inner == 1 ? lines.length / 2 : std::min(lines.length / 2, available), kWarp);
  }
  const Index worthwhile = lines.length / (lines.lanes * kLeastPerThread);
  lines.chunks = std::clamp<Index>(std::min(available / lines.lanes, worthwhile), 1, kMostChunks);
  return lines;
}

Cut over_chunks(const Cut& first) {
  Cut next = over_all_chunks(first);
  next.chunks = std::max<Index>(next.length / (kWarp * kLeastPerThread), 1);
  return next;
}

Cut over_all_chunks(const Cut& first) {
  return {first.outer, first.chunks, first.inner, 1, power_of_two_within(first.chunks / 4, kWarp)};
}

bool should_sort_indices(const Cut& updates) {
  constexpr Index kFewPicks = 64, kManyLines = kGridThreads / 2;
  return updates.length > kFewPicks && updates.outer * updates.inner < kManyLines;
}

}  // namespace graph::backends::gpu
