#pragma once

#include <cstdint>
#include <cstring>

#include "kernels/rounding.h"
#include "kernels/vectors.h"

namespace graph::kernels {

/// The heart of a convolution: some rows of a product with a packed *panel*, summed in registers.
template <class T, int kBytes, int kVectors>
struct TileProduct {
  using Size = std::int64_t;
  using Lanes = Vector<T, kBytes>;
  static constexpr int kRows = 6;
  static constexpr Size kPanel = kVectors * kBytes / sizeof(T);

  /// Of the next tile. Fewer than four rows would wait for their own sums, so the last tiles share what is left.
  static Size height(Size left) { return left > 2 * kRows ? kRows : divide_up(left, divide_up(left, kRows)); }

  /// `left(row, step)` is an element of the left operand. `totals` has `kPanel` elements for each row.
  template <int kHeight = kRows, class Left>
  GRAPH_IN_LOOP void add(Size rows, const Left& left, T* totals) const {
    if constexpr (kHeight > 1) {
      if (rows < kHeight) return add<kHeight - 1>(rows, left, totals);
    }
    Lanes sums[kHeight][kVectors] = {};
    const auto* right = reinterpret_cast<const Lanes*>(panel);
#pragma GCC unroll 2
    for (Size step = 0; step < depth; ++step, right += kVectors) {
#pragma GCC unroll 8
      for (int i = 0; i < kHeight; ++i) {
#pragma GCC unroll 4
        for (int j = 0; j < kVectors; ++j) sums[i][j] += left(i, step) * right[j];
      }
    }
#pragma GCC unroll 32
    for (int i = 0; i < kHeight * kVectors; ++i, totals += kPanel / kVectors) {
      Lanes total = {};
      if (!is_first) std::memcpy(&total, totals, kBytes);
      total += sums[i / kVectors][i % kVectors];
      std::memcpy(totals, &total, kBytes);
    }
  }

  const T* panel;  ///< Aligned to a vector.
  Size depth;
  bool is_first;  ///< Then the totals are only written.
};

}  // namespace graph::kernels
