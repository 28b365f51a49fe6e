// A stable merge sort in which each element finds its own place, so that no pass needs a barrier. The entries of the
// lines of an `[outer, length, inner]` box lie one line after another.
#pragma once

#include "backends/cuda/device/base.cuh"

namespace graph::backends::gpu {

template <class T>
struct alignas(16) Entry {
  /// NaN comes last, and positions break ties.
  bool precedes(const Entry& other) const {
    if (is_nan(key) != is_nan(other.key)) return is_nan(other.key);
    return is_nan(key) || key == other.key ? position < other.position : key < other.key;
  }

  T key;
  Index position;
};

/// Sorts each run of `kFirstRun` keys, which `load(offset)` gives.
template <class T, class Load>
__forceinline__ void sort_runs(Team team, Cut cut, Load load, Entry<T>* sorted) {
#pragma unroll 1
  for (Index item = team.first; item < cut.outer * cut.inner * cut.length; item += team.stride) {
    const Index line = item / cut.length, position = item % cut.length, start = position / kFirstRun * kFirstRun;
    const auto entry = [&](Index at) {
      return Entry<T>{load((line / cut.inner * cut.length + at) * cut.inner + line % cut.inner), at};
    };
    const Entry<T> own = entry(position);
    Index place = start;
    for (Index at = start; at < least(start + kFirstRun, cut.length); ++at) place += entry(at).precedes(own) ? 1 : 0;
    sorted[line * cut.length + place] = own;
  }
}

/// Merges each pair of sorted runs of `width`.
template <class T>
__forceinline__ void merge_runs(Team team, Cut cut, Index width, const Entry<T>* runs, Entry<T>* merged) {
#pragma unroll 1
  for (Index item = team.first; item < cut.outer * cut.inner * cut.length; item += team.stride) {
    const Index position = item % cut.length, line = item - position, run = position / width;
    const Entry<T> own = runs[item];
    const Index other = least((run ^ 1) * width, cut.length);
    Index low = other, high = least(other + width, cut.length);
    while (low < high) {
      const Index middle = low + (high - low) / 2;
      if (runs[line + middle].precedes(own)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    merged[line + run / 2 * 2 * width + position % width + low - other] = own;
  }
}

template <class T>
__forceinline__ void write_order(Team team, Cut cut, const Entry<T>* sorted, i64* order) {
#pragma unroll 1
  for (Index item = team.first; item < cut.outer * cut.length * cut.inner; item += team.stride) {
    const Index inner = item % cut.inner, position = item / cut.inner % cut.length;
    order[item] = sorted[(item / cut.inner / cut.length * cut.inner + inner) * cut.length + position].position;
  }
}

}  // namespace graph::backends::gpu
