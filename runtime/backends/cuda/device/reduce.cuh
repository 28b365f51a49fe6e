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

/// What the thread that many lanes further on has. All of a warp must ask.
template <class Partial>
Partial from_lane(Partial partial, int distance) {
  constexpr int kWords = (sizeof partial + 3) / 4;
  unsigned words[kWords] = {};
  memcpy(words, &partial, sizeof partial);
  for (unsigned& word : words) word = __shfl_sync(0xffffffff, word, (threadIdx.x + distance) % kWarp);
  memcpy(&partial, words, sizeof partial);
  return partial;
}

/// Whole warps, if they shuffle.
inline Index threads_to_run(const Cut& cut) {
  const Index threads = cut.outer * cut.chunks * cut.inner * cut.lanes;
  return cut.lanes > 1 ? (threads + kWarp - 1) / kWarp * kWarp : threads;
}

inline Index chunk_length(const Cut& cut) { return (cut.length + cut.chunks - 1) / cut.chunks; }

/// Calls `take(partial, outer, position, inner)` at each point, and `finish(partial, offset)` for each chunk, with its
/// offset in `[outer, chunks, inner]`.
template <class Partial, class Take, class Finish>
__forceinline__ void reduce(Team team, Cut cut, Take take, Finish finish) {
  const Index threads = cut.outer * cut.chunks * cut.inner * cut.lanes, each = chunk_length(cut);
#pragma unroll 1
  for (Index thread = team.first; thread < threads_to_run(cut); thread += team.stride) {
    const Index item = thread / cut.lanes, lane = thread % cut.lanes;
    const Index inner = item % cut.inner, chunk = item / cut.inner % cut.chunks, outer = item / cut.inner / cut.chunks;
    const Index stop = thread < threads ? least((chunk + 1) * each, cut.length) : 0;
    Partial partial = Partial::start();
    for (Index position = chunk * each + lane; position < stop; position += cut.lanes) {
      take(partial, outer, position, inner);
    }
    for (int distance = cut.lanes / 2; distance > 0; distance /= 2) {
      partial.merge(from_lane(partial, distance));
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

/// Calls `take(sum, offset)` for each element, and `store(offset, sum)` with the sum of its line up to there. With several
/// chunks, `totals` has that sum at the end of each. A chunk's lanes scan as many elements at a time.
template <class Sum, class Take, class Store>
__forceinline__ void scan(Team team, Cut cut, const Sum* totals, Take take, Store store) {
  const Index threads = cut.outer * cut.chunks * cut.inner * cut.lanes, each = chunk_length(cut);
#pragma unroll 1
  for (Index thread = team.first; thread < threads_to_run(cut); thread += team.stride) {
    const Index item = thread / cut.lanes, lane = thread % cut.lanes;
    const Index inner = item % cut.inner, chunk = item / cut.inner % cut.chunks, outer = item / cut.inner / cut.chunks;
    const Index stop = thread < threads ? least((chunk + 1) * each, cut.length) : 0;
    Sum sum = chunk > 0 && thread < threads ? totals[item - cut.inner] : Sum::start();
    for (Index done = 0; done < each; done += cut.lanes) {
      const Index position = chunk * each + done + lane, offset = (outer * cut.length + position) * cut.inner + inner;
      Sum own = Sum::start();
      if (position < stop) take(own, offset);
      for (int distance = 1; distance < cut.lanes; distance *= 2) {
        const Sum earlier = from_lane(own, -distance);
        if (lane >= distance) own.merge(earlier);
      }
      sum.merge(own);
      if (position < stop) store(offset, sum);
      if (cut.lanes > 1) sum = from_lane(sum, cut.lanes - 1 - lane);
    }
  }
}

/// A running sum of `load(offset)`.
template <class T, class Load>
__forceinline__ void cumulate(Team team, Cut cut, const Fold<Add, T>* totals, Load load, T* result) {
  using Sum = Fold<Add, T>;
  scan(team, cut, totals, [&](Sum& sum, Index at) { sum.take(load(at), 0); },
       [&](Index at, const Sum& sum) { result[at] = sum.result(); });
}

/// Turns the sums of chunks into the `totals` for those.
template <class Sum>
__forceinline__ void cumulate_chunks(Team team, Cut cut, const Sum* totals, Sum* sums) {
  scan<Sum>(team, cut, totals, [&](Sum& sum, Index at) { sum = sums[at]; }, [&](Index at, const Sum& sum) { sums[at] = sum; });
}

}  // namespace graph::backends::gpu
