// How work along an axis is shared among threads, by eager kernels and by a graph's.
#pragma once

#include <cstddef>

#include "backends/cuda/device/shared.h"
#include "graph/shape.hpp"

namespace graph::backends::gpu {

/// The threads of a block that runs a graph's control flow, at most.
inline constexpr Index kBlockThreads = 512;
/// About as many as a large GPU runs at once.
inline constexpr Index kGridThreads = Index{1} << 17;
/// No partial result of one reduction and no entry of a sort is larger.
inline constexpr std::size_t kPartialBytes = 16;

/// The box around an axis, with a thread for each line.
Cut lines_along(const Shape& shape, std::size_t axis);
/// For a reduction or a running sum by about this many threads.
Cut for_reduction(Cut lines, Index threads);
/// For the next pass, over the chunks of one. If those are many, it has chunks again.
Cut over_chunks(const Cut& first);
/// The same for a last pass.
Cut over_all_chunks(const Cut& first);
/// Whether a scatter over this box of updates gains by sorting its indices.
bool should_sort_indices(const Cut& updates);

inline Index chunk_count(const Cut& cut) { return cut.outer * cut.chunks * cut.inner; }
inline Index thread_count(const Cut& cut) { return chunk_count(cut) * cut.lanes; }
inline Index point_count(const Cut& cut) { return cut.outer * cut.length * cut.inner; }

}  // namespace graph::backends::gpu
