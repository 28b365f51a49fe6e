// Reductions. The order in which elements meet depends on the cut alone, so a result is the same on every run.
#pragma once

#include "backends/cuda/device/base.cuh"

namespace graph::backends::gpu {

template <class T>
Accumulator<T> identity(Add) {
  return 0;
}

template <class T>
T identity(Multiply) {
  return 1;
}

template <class T>
T identity(ReduceMax) {
  if constexpr (kIsFloat<T>) {
    return -infinity<T>();
  } else {
    return kLeast<T>;
  }
}

template <class T>
T identity(ReduceMin) {
  if constexpr (kIsFloat<T>) {
    return infinity<T>();
  } else {
    return kMost<T>;
  }
}

template <class Combine, class T>
struct Fold {
  using Total = decltype(identity<T>(Combine{}));

  static Fold start() { return {identity<T>(Combine{})}; }
  void take(T x, Index) { total = Combine{}(total, static_cast<Total>(x)); }
  void merge(const Fold& other) { total = Combine{}(total, other.total); }
  T result() const { return static_cast<T>(total); }

  Total total;
};

/// Finds the first NaN, or else the first of the best.
template <bool kLargest, class T>
struct Search {
  static Search start() { return {T{}, -1}; }
  void take(T x, Index at) { merge({x, at}); }
  void merge(const Search& other) {
    if (other.position >= 0 && (position < 0 || other.beats(*this))) *this = other;
  }
  bool beats(const Search& other) const {
    if (is_nan(best) != is_nan(other.best)) return is_nan(best);
    if (is_nan(best) || best == other.best) return position < other.position;
    return kLargest ? best > other.best : best < other.best;
  }
  i64 result() const { return position; }

  T best;
  Index position;
};

/// Two reductions in one pass.
template <class First, class Rest>
struct Both {
  static Both start() { return {First::start(), Rest::start()}; }
  void merge(const Both& other) {
    first.merge(other.first);
    rest.merge(other.rest);
  }

  First first;
  Rest rest;
};

template <class Partial>
Partial from_later_lane(Partial partial, unsigned distance) {
  constexpr int kWords = (sizeof partial + 3) / 4;
  unsigned words[kWords] = {};
  memcpy(words, &partial, sizeof partial);
  for (unsigned& word : words) word = __shfl_down_sync(0xffffffff, word, distance);
  memcpy(&partial, words, sizeof partial);
  return partial;
}

inline Index chunk_length(const Cut& cut) { return (cut.length + cut.chunks - 1) / cut.chunks; }

/// Calls `take(partial, outer, position, inner)` at each point, and `finish(partial, offset)` for each chunk, with its
/// offset in `[outer, chunks, inner]`.
template <class Partial, class Take, class Finish>
__forceinline__ void reduce(Team team, Cut cut, Take take, Finish finish) {
  const Index threads = cut.outer * cut.chunks * cut.inner * cut.lanes, each = chunk_length(cut);
  // All of a warp must take part in a shuffle.
  const Index end = cut.lanes > 1 ? (threads + kWarp - 1) / kWarp * kWarp : threads;
#pragma unroll 1
  for (Index thread = team.first; thread < end; thread += team.stride) {
    const Index item = thread / cut.lanes, lane = thread % cut.lanes;
    const Index inner = item % cut.inner, chunk = item / cut.inner % cut.chunks, outer = item / cut.inner / cut.chunks;
    const Index stop = thread < threads ? least((chunk + 1) * each, cut.length) : 0;
    Partial partial = Partial::start();
    for (Index position = chunk * each + lane; position < stop; position += cut.lanes) {
      take(partial, outer, position, inner);
    }
    for (unsigned distance = cut.lanes / 2; distance > 0; distance /= 2) {
      partial.merge(from_later_lane(partial, distance));
    }
    if (lane == 0 && thread < threads) finish(partial, item);
  }
}

/// The second pass over what the first left for each chunk.
template <class Partial, class Finish>
__forceinline__ void reduce_chunks(Team team, Cut cut, const Partial* partials, Finish finish) {
  const auto take = [&](Partial& partial, Index outer, Index chunk, Index inner) {
    partial.merge(partials[(outer * cut.length + chunk) * cut.inner + inner]);
  };
  reduce<Partial>(team, cut, take, finish);
}

/// A running sum of `load(offset)`. With several chunks, `totals` has the sum of each.
template <class T, class Load>
__forceinline__ void cumulate(Team team, Cut cut, const Fold<Add, T>* totals, Load load, T* result) {
  const Index each = chunk_length(cut);
#pragma unroll 1
  for (Index item = team.first; item < cut.outer * cut.chunks * cut.inner; item += team.stride) {
    const Index inner = item % cut.inner, chunk = item / cut.inner % cut.chunks, outer = item / cut.inner / cut.chunks;
    auto sum = Fold<Add, T>::start();
    for (Index earlier = 0; earlier < chunk; ++earlier) sum.merge(totals[item - (chunk - earlier) * cut.inner]);
    for (Index position = chunk * each; position < least((chunk + 1) * each, cut.length); ++position) {
      const Index offset = (outer * cut.length + position) * cut.inner + inner;
      sum.take(load(offset), position);
      result[offset] = sum.result();
    }
  }
}

}  // namespace graph::backends::gpu
