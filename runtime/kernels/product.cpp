// Eigen picks its vectors when it is compiled, and this library must run on any CPU of its family. Its products would
// be four times slower here than these.
#include "kernels/product.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <type_traits>

#include "core/block_allocator.h"
#include "core/parallel_for.h"
#include "kernels/rounding.h"
#include "kernels/vectors.h"

namespace graph::kernels {
namespace {

using Size = std::int64_t;

/// Each block of the depth is summed apart. The sums of runs of blocks are added in `f64`, so that the error of an
/// `f32` product does not grow with its length.
constexpr Size kDepth = 256, kLongestRun = 64 * kDepth;
constexpr Size kBandRows = 192, kLeastWork = Size{1} << 16;
/// With fewer rows, copying the right operand into panels does not pay.
constexpr Size kLeastRowsForTiles = 4;

template <class T>
struct Product {
  /// Adds the sums of a block of the depth to the result, or starts it with them.
  GRAPH_IN_LOOP static void put(T* to, const T* sums, Size count, bool is_first) {
    for (Size i = 0; i < count; ++i) to[i] = is_first ? sums[i] : to[i] + sums[i];
  }

  /// A tile of `kRows` by `kVectors` stays in registers. Rows past the last repeat it, and are not stored.
  template <int kBytes, int kRows, int kVectors>
  GRAPH_IN_LOOP void tile(const T* panel, Size row, Size column, Size first, Size depth) const {
    using Lanes = Vector<T, kBytes>;
    constexpr Size kColumns = kVectors * kBytes / sizeof(T);
    std::array<const T*, kRows> left;
    for (int i = 0; i < kRows; ++i) left[i] = a + std::min(row + i, m - 1) * a_stride + first;
    Lanes sums[kRows][kVectors] = {};
    for (Size step = 0; step < depth; ++step) {
      const auto* right = reinterpret_cast<const Lanes*>(panel + step * kColumns);
#pragma GCC unroll 16
      for (int i = 0; i < kRows; ++i) {
#pragma GCC unroll 4
        for (int j = 0; j < kVectors; ++j) sums[i][j] += left[i][step] * right[j];
      }
    }
    alignas(kBytes) std::array<T, kRows * kColumns> done;
#pragma GCC unroll 64
    for (int i = 0; i < kRows * kVectors; ++i)
      reinterpret_cast<Lanes*>(done.data())[i] = sums[i / kVectors][i % kVectors];
    for (Size i = 0; i < std::min<Size>(kRows, m - row); ++i) {
      T* to = out + (row + i) * n + column;
      n - column >= kColumns ? put(to, &done[i * kColumns], kColumns, first == 0)
                             : put(to, &done[i * kColumns], n - column, first == 0);
    }
  }

  template <int kBytes, int kRows, int kVectors>
  GRAPH_IN_LOOP void band(Size begin, Size end, Size column) const {
    constexpr Size kColumns = kVectors * kBytes / sizeof(T);
    alignas(kBytes) std::array<T, kDepth * kColumns> panel;
    const Size width = std::min(kColumns, n - column);
    for (Size first = 0; first < k; first += kDepth) {
      const Size depth = std::min(kDepth, k - first);
      for (Size step = 0; step < depth; ++step) {
        const T* from = b + (first + step) * n + column;
        if (width == kColumns) {
          std::memcpy(&panel[step * kColumns], from, kColumns * sizeof(T));
        } else {
          for (Size i = 0; i < kColumns; ++i) panel[step * kColumns + i] = i < width ? from[i] : 0;
        }
      }
      for (Size row = begin; row < end; row += kRows)
        tile<kBytes, kRows, kVectors>(panel.data(), row, column, first, depth);
    }
  }

  void in_tiles() const {
    const Size lanes = vector_bytes() / static_cast<Size>(sizeof(T));
    const bool is_narrow = n <= lanes;
    const Size width = lanes * (is_narrow ? 1 : 2), panels = divide_up(n, width);
    const Size grain = divide_up(kLeastWork, std::min(m, kBandRows) * k * width);
    parallel::parallel_for(divide_up(m, kBandRows) * panels, grain, [&](Size begin, Size end) {
      with_wide_vectors([&](auto bytes) {
        for (Size piece = begin; piece < end; ++piece) {
          const Size row = piece / panels * kBandRows, last = std::min(row + kBandRows, m),
                     column = piece % panels * width;
          // The widest vectors come with twice the registers.
          is_narrow ? band<bytes(), 8, 1>(row, last, column)
                    : band<bytes(), bytes() == 64 ? 8 : 6, 2>(row, last, column);
        }
      });
    });
  }

  /// Each row of the result is a sum of the right operand's rows.
  void by_rows() const {
    constexpr Size kColumns = 256 / sizeof(T);
    const Size strips = divide_up(n, kColumns);
    parallel::parallel_for(m * strips, divide_up(kLeastWork / 4, k * kColumns), [&](Size begin, Size end) {
      with_wide_vectors([&](auto) {
        for (Size piece = begin; piece < end; ++piece) {
          const Size row = piece / strips, column = piece % strips * kColumns;
          n - column >= kColumns ? strip<kColumns>(row, column, kColumns) : strip<kColumns>(row, column, n - column);
        }
      });
    });
  }

  template <Size kColumns>
  GRAPH_IN_LOOP void strip(Size row, Size column, Size width) const {
    for (Size first = 0; first < k; first += kDepth) {
      std::array<T, kColumns> sums{};
      for (Size step = first; step < std::min(first + kDepth, k); ++step) {
        for (Size i = 0; i < width; ++i) sums[i] += a[row * a_stride + step] * b[step * n + column + i];
      }
      put(out + row * n + column, sums.data(), width, first == 0);
    }
  }

  /// The right operand is one column.
  void by_dots() const {
    constexpr Size kLanes = 64 / sizeof(T);
    parallel::parallel_for(m, divide_up(kLeastWork / 4, k), [&](Size begin, Size end) {
      with_wide_vectors([&](auto) {
        for (Size row = begin; row < end; ++row) {
          const T* left = a + row * a_stride;
          double total = 0;
          Size at = 0;
          while (at + kLanes <= k) {
            std::array<T, kLanes> sums{};
            for (const Size stop = std::min(at + kDepth * kLanes, k); at + kLanes <= stop; at += kLanes) {
              for (Size i = 0; i < kLanes; ++i) sums[i] += left[at + i] * b[at + i];
            }
            for (const T sum : sums) total += sum;
          }
          for (; at < k; ++at) total += left[at] * b[at];
          out[row] = static_cast<T>(total);
        }
      });
    });
  }

  void by_matrix() const { m < kLeastRowsForTiles ? by_rows() : in_tiles(); }

  void in_runs() const {
    detail::BlockVector<double> totals(static_cast<std::size_t>(m * n));
    for (Size first = 0; first < k; first += kLongestRun) {
      Product{a + first, b + first * n, out, m, std::min(kLongestRun, k - first), n, a_stride}.by_matrix();
      std::transform(totals.begin(), totals.end(), out, totals.begin(), std::plus<>());
    }
    std::ranges::transform(totals, out, [](double total) { return static_cast<T>(total); });
  }

  const T *a, *b;
  T* out;
  Size m, k, n, a_stride;
};

}  // namespace

template <class T>
void multiply_matrices(const T* a, const T* b, T* out, Size m, Size k, Size n) {
  const Product<T> product{a, b, out, m, k, n, k};
  if (n == 1) return product.by_dots();
  std::is_same_v<T, float>&& k > kLongestRun ? product.in_runs() : product.by_matrix();
}

template void multiply_matrices(const float*, const float*, float*, Size, Size, Size);
template void multiply_matrices(const double*, const double*, double*, Size, Size, Size);

}  // namespace graph::kernels
