// Writes by index. One thread makes all the writes to an element, in their order, so there are no atomics.
// The updates are an `[outer, length, inner]` box, and the result has `size` positions in place of `length`.
#pragma once

#include "backends/cuda/device/sort.cuh"

namespace graph::backends::gpu {

template <bool kAdds, class T>
void put(T& target, T update) {
  if constexpr (kAdds) {
    target = Add{}(target, update);
  } else {
    target = update;
  }
}

/// A thread for each line.
template <bool kAdds, class T, class Position, class Update>
__forceinline__ void scatter_in_turn(Team team, Cut cut, Index size, Position position, Update update, T* result) {
#pragma unroll 1
  for (Index line = team.first; line < cut.outer * cut.inner; line += team.stride) {
    const Index outer = line / cut.inner, inner = line % cut.inner;
    for (Index pick = 0; pick < cut.length; ++pick) {
      put<kAdds>(result[(outer * size + position(pick)) * cut.inner + inner],
                 update((outer * cut.length + pick) * cut.inner + inner));
    }
  }
}

/// A thread for each run of equal positions in each line.
template <bool kAdds, class T, class Update>
__forceinline__ void scatter_sorted(Team team, Cut cut, Index size, const Entry<i64>* picks, Update update, T* result) {
#pragma unroll 1
  for (Index item = team.first; item < cut.outer * cut.length * cut.inner; item += team.stride) {
    const Index inner = item % cut.inner, own = item / cut.inner % cut.length, outer = item / cut.inner / cut.length;
    const i64 position = picks[own].key;
    // A sum starts at the first of the run. Otherwise only the last counts.
    const Index neighbour = kAdds ? own - 1 : own + 1;
    if (neighbour >= 0 && neighbour < cut.length && picks[neighbour].key == position) continue;
    T& target = result[(outer * size + position) * cut.inner + inner];
    T value = target;
    for (Index at = own; at < cut.length && picks[at].key == position; ++at) {
      put<kAdds>(value, update((outer * cut.length + picks[at].position) * cut.inner + inner));
    }
    target = value;
  }
}

}  // namespace graph::backends::gpu
