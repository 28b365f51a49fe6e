#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "kernels/vectors.h"

namespace graph::kernels {

/// Copies a matrix to its transpose, inside `with_wide_vectors`. CPUs shuffle cheaply only within 16 bytes, so each
/// *segment* of that size is loaded from a row of its own.
template <class T, int kBytes>
class Transposition {
 public:
  using Size = std::int64_t;

  GRAPH_IN_LOOP static void copy(const T* from, Size from_stride, Size rows, Size columns, T* to, Size to_stride) {
    const Size whole_rows = rows - rows % kLanes, whole_columns = columns - columns % kSegment;
    for (Size i = 0; i < whole_rows; i += kLanes) {
      for (Size j = 0; j < whole_columns; j += kSegment)
        copy_block(from + i * from_stride + j, from_stride, to + j * to_stride + i, to_stride);
    }
    for (Size i = whole_columns < columns ? 0 : whole_rows; i < rows; ++i) {
      GRAPH_OFTEN_SHORT
      for (Size j = i < whole_rows ? whole_columns : 0; j < columns; ++j)
        to[j * to_stride + i] = from[i * from_stride + j];
    }
  }

 private:
  static constexpr int kLanes = kBytes / sizeof(T), kSegment = 16 / sizeof(T);
  using Whole = Vector<T, kBytes>;

  template <int kSize, std::size_t... I>
  GRAPH_IN_LOOP static void load(const T* from, Size stride, Vector<T, kSize>& to, std::index_sequence<I...> /*all*/) {
    if constexpr (kSize == 16) {
      std::memcpy(&to, from, sizeof to);
    } else {
      constexpr std::make_index_sequence<sizeof...(I) / 2> kHalf;
      Vector<T, kSize / 2> low, high;
      load<kSize / 2>(from, stride, low, kHalf);
      load<kSize / 2>(from + kSize / 32 * stride, stride, high, kHalf);
      to = __builtin_shufflevector(low, high, I...);
    }
  }

  /// Interleaves one half of each segment of `a` with that of `b`.
  template <int kHalf, std::size_t... I>
  GRAPH_IN_LOOP static void zip(const Whole& a, const Whole& b, Whole& to, std::index_sequence<I...> /*all*/) {
    to = __builtin_shufflevector(a, b,
                                 (I / kSegment * kSegment + (I % kSegment + kHalf * kSegment) / 2 + I % 2 * kLanes)...);
  }

  GRAPH_IN_LOOP static void copy_block(const T* from, Size from_stride, T* to, Size to_stride) {
    constexpr std::make_index_sequence<kLanes> kAll;
    Whole rows[kSegment], zipped[kSegment];
    for (int i = 0; i < kSegment; ++i) load<kBytes>(from + i * from_stride, kSegment * from_stride, rows[i], kAll);
    for (int round = 1; round < kSegment; round *= 2) {
      for (int i = 0; i < kSegment / 2; ++i) {
        zip<0>(rows[i], rows[i + kSegment / 2], zipped[2 * i], kAll);
        zip<1>(rows[i], rows[i + kSegment / 2], zipped[2 * i + 1], kAll);
      }
      std::memcpy(rows, zipped, sizeof rows);
    }
    for (int i = 0; i < kSegment; ++i) std::memcpy(to + i * to_stride, &rows[i], kBytes);
  }
};

}  // namespace graph::kernels
