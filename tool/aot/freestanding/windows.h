// Convolutions and pools, always over three axes. `kernels/convolution.h` describes the arrays.
#pragma once

#include "aot/freestanding/base.h"

namespace graphlift::freestanding {

struct Box {
  Size layers, rows, columns;

  GRAPHLIFT_INLINE Size count() const { return layers * rows * columns; }
  /// Where in this box the point of a grid lies that has this position in row-major order.
  GRAPHLIFT_INLINE Size offset(Size position, const Box& grid, const Box& spacing) const {
    const Size line = position / grid.columns;
    return (line / grid.rows * spacing.layers * rows + line % grid.rows * spacing.rows) * columns +
           position % grid.columns * spacing.columns;
  }
};

struct Convolution {
  Size images, groups, inputs, outputs;
  Box input, output, window, stride, dilation;

  GRAPHLIFT_INLINE Size depth() const { return inputs * window.count(); }
};

/// One place in an array for each of the windows of a tile.
template <class T, Size kLanes>
struct Places {
  using Vector [[gnu::vector_size(kLanes * sizeof(T)), gnu::aligned(sizeof(T))]] = T;

  GRAPHLIFT_INLINE bool are_neighbours() const { return count == kLanes && at[kLanes - 1] - at[0] == kLanes - 1; }
  GRAPHLIFT_INLINE void read(const T* from, T* lanes) const {
    if (are_neighbours()) return copy(from + at[0], kLanes, lanes);
    for (Size lane = 0; lane < kLanes; ++lane) lanes[lane] = lane < count ? from[at[lane]] : 0;
  }
  template <bool kAdds>
  GRAPHLIFT_INLINE void write(const Vector& lanes, T* to) const {
    if (are_neighbours()) {
      Vector* const all = reinterpret_cast<Vector*>(to + at[0]);
      *all = kAdds ? *all + lanes : lanes;
      return;
    }
    for (Size lane = 0; lane < count; ++lane) to[at[lane]] = kAdds ? to[at[lane]] + lanes[lane] : lanes[lane];
  }

  Size count;
  Size at[kLanes];
};

/// A convolution is a product of matrices, one of which has a column for each window. A tile is a vector of those.
template <class T, Size kLanes>
struct Tile {
  using Vector = typename Places<T, kLanes>::Vector;

  GRAPHLIFT_INLINE Tile(const Convolution& given, Scratch& scratch)
      : sizes(given),
        taps(scratch.take<Size>(given.depth())),
        windows(scratch.take<T>(given.depth() * kLanes)),
        results(scratch.take<T>(given.outputs * kLanes)) {
    for (Size i = 0, each = sizes.window.count(); i < sizes.depth(); ++i)
      taps[i] = i / each * sizes.input.count() + sizes.input.offset(i % each, sizes.window, sizes.dilation);
  }

  template <class Visit>
  GRAPHLIFT_INLINE void for_each_tile(Size group, const Visit& visit) {
    const Size each = sizes.output.count(), all = sizes.images * each;
    for (Size first = 0; first < all; first += kLanes) {
      in.count = out.count = lesser(kLanes, all - first);
      for (Size lane = 0; lane < kLanes; ++lane) {
        const Size window = lesser(first + lane, all - 1), block = window / each * sizes.groups + group;
        in.at[lane] =
            block * sizes.inputs * sizes.input.count() + sizes.input.offset(window % each, sizes.output, sizes.stride);
        out.at[lane] = block * sizes.outputs * each + window % each;
      }
      visit();
    }
  }

  GRAPHLIFT_INLINE void read_windows(const T* input) const {
    for (Size i = 0; i < sizes.depth(); ++i) in.read(input + taps[i], windows + i * kLanes);
  }
  GRAPHLIFT_INLINE void read_results(const T* output) const {
    for (Size i = 0; i < sizes.outputs; ++i) out.read(output + i * sizes.output.count(), results + i * kLanes);
  }

  /// Calls `take(row, sums)` for the rows of `left[rows, depth] right[depth, kLanes]` from `row` on.
  template <Size kAtOnce = 4, class Take>
  GRAPHLIFT_INLINE static void multiply(const T* left, Size row_stride, Size step_stride, const T* right, Size rows,
                                        Size depth, const Take& take, Size row = 0) {
#pragma clang fp contract(fast)
    for (; row + kAtOnce <= rows; row += kAtOnce) {
      Vector sums[kAtOnce] = {};
      for (Size step = 0; step < depth; ++step) {
        const Vector lanes = *reinterpret_cast<const Vector*>(right + step * kLanes);
#pragma unroll
        for (Size i = 0; i < kAtOnce; ++i) sums[i] += left[(row + i) * row_stride + step * step_stride] * lanes;
      }
#pragma unroll
      for (Size i = 0; i < kAtOnce; ++i) take(row + i, sums[i]);
    }
    if constexpr (kAtOnce > 1) multiply<1>(left, row_stride, step_stride, right, rows, depth, take, row);
  }

  const Convolution sizes;
  Size* taps;  ///< Each element's distance in the input from the start of its window.
  T *windows, *results;
  Places<T, kLanes> in, out;
};

template <Size kLanes, class T>
GRAPHLIFT_INLINE void conv(const T* input, const T* weights, T* output, const Convolution& sizes, Scratch scratch) {
  Tile<T, kLanes> tile(sizes, scratch);
  const Size depth = sizes.depth();
  for (Size group = 0; group < sizes.groups; ++group, weights += sizes.outputs * depth) {
    tile.for_each_tile(group, [&] {
      tile.read_windows(input);
      tile.multiply(weights, depth, 1, tile.windows, sizes.outputs, depth, [&](Size row, const auto& sums) {
        tile.out.template write<false>(sums, output + row * sizes.output.count());
      });
    });
  }
}

template <Size kLanes, class T>
GRAPHLIFT_INLINE void conv_transpose(const T* weights, const T* output, T* input, const Convolution& sizes,
                                     Scratch scratch) {
  Tile<T, kLanes> tile(sizes, scratch);
  const Size depth = sizes.depth();
  fill(input, sizes.images * sizes.groups * sizes.inputs * sizes.input.count(), T{0});
  for (Size group = 0; group < sizes.groups; ++group, weights += sizes.outputs * depth) {
    tile.for_each_tile(group, [&] {
      tile.read_results(output);
      tile.multiply(weights, 1, depth, tile.results, depth, sizes.outputs,
                    [&](Size row, const auto& sums) { tile.in.template write<true>(sums, input + tile.taps[row]); });
    });
  }
}

/// The tiles' shares are summed in `double`.
template <Size kLanes, class T>
GRAPHLIFT_INLINE void conv_weights(const T* input, const T* output, T* weights, const Convolution& sizes,
                                   Scratch scratch) {
  const Size depth = sizes.depth(), each_group = sizes.outputs * depth;
  auto* const totals = scratch.take<double>(each_group);
  Tile<T, kLanes> tile(sizes, scratch);
  for (Size group = 0; group < sizes.groups; ++group, weights += each_group) {
    fill(totals, each_group, 0.0);
    tile.for_each_tile(group, [&] {
#pragma clang fp contract(fast)
      T* __restrict const turned = tile.windows;
      for (Size lane = 0; lane < kLanes; ++lane) {
        for (Size i = 0; i < depth; ++i)
          turned[lane * depth + i] = lane < tile.in.count ? input[tile.in.at[lane] + tile.taps[i]] : 0;
      }
      tile.read_results(output);
      for (Size row = 0; row < sizes.outputs; ++row) {
        T factors[kLanes];
        copy(tile.results + row * kLanes, kLanes, factors);
        for (Size i = 0; i < depth; ++i) {
          T sum = 0;
#pragma unroll
          for (Size lane = 0; lane < kLanes; ++lane) sum += factors[lane] * turned[lane * depth + i];
          totals[row * depth + i] += sum;
        }
      }
    });
    copy(totals, each_group, weights);
  }
}

struct Pool {
  Size planes;
  Box input, output, window, stride, padding;
};

/// The position in its plane of the first NaN of a window, or else of its first largest element.
template <class T>
GRAPHLIFT_INLINE Size winner_of(const T* plane, const Box& input, const Box& corner, const Box& window) {
  const auto inside = [](Size start) { return start < 0 ? 0 : start; };
  Size winner = (inside(corner.layers) * input.rows + inside(corner.rows)) * input.columns + inside(corner.columns);
  T best = plane[winner];
  for (Size i = inside(corner.layers); i < lesser(corner.layers + window.layers, input.layers); ++i) {
    for (Size j = inside(corner.rows); j < lesser(corner.rows + window.rows, input.rows); ++j) {
      for (Size k = inside(corner.columns); k < lesser(corner.columns + window.columns, input.columns); ++k) {
        const Size at = (i * input.rows + j) * input.columns + k;
        if (__builtin_isnan(static_cast<double>(plane[at]))) return at;
        winner = plane[at] > best ? at : winner;
        best = plane[at] > best ? plane[at] : best;
      }
    }
  }
  return winner;
}

template <bool kGivesPositions, class T, class Result>
GRAPHLIFT_INLINE void max_pool(const T* x, Result* __restrict results, const Pool& pool) {
  for (Size first = 0; first < pool.planes * pool.input.count(); first += pool.input.count()) {
    for (Size line = 0; line < pool.output.layers * pool.output.rows; ++line) {
      for (Size column = 0; column < pool.output.columns; ++column) {
        const Box corner{line / pool.output.rows * pool.stride.layers - pool.padding.layers,
                         line % pool.output.rows * pool.stride.rows - pool.padding.rows,
                         column * pool.stride.columns - pool.padding.columns};
        const Size winner = first + winner_of(x + first, pool.input, corner, pool.window);
        *results++ = kGivesPositions ? static_cast<Result>(winner) : static_cast<Result>(x[winner]);
      }
    }
  }
}

}  // namespace graphlift::freestanding
