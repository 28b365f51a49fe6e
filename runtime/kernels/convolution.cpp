// Each kernel is a product of matrices, one of which has a column for each window. Only a tile of those columns exists
// at a time. Tiles do not depend on the number of threads, so neither do results.
#include "kernels/convolution.h"

#include <algorithm>
#include <type_traits>

#include "core/block_allocator.h"
#include "core/parallel_for.h"
#include "kernels/direct_convolution.h"
#include "kernels/product.h"
#include "kernels/rounding.h"
#include "kernels/transposition.h"
#include "kernels/vectors.h"
#include "kernels/winograd.h"

namespace graph::kernels {
namespace {

using Size = std::int64_t;

constexpr Size kTileElements = Size{1} << 16, kLeastTileWidth = 64, kLeastWork = Size{1} << 16;

template <class T>
auto room_for(Size count) {
  return detail::block_for_overwrite<T>(static_cast<std::size_t>(count));
}

template <class T>
void transpose(const T* from, Size rows, Size columns, T* to) {
  with_wide_vectors<32>([&](auto bytes) { Transposition<T, bytes()>::copy(from, columns, rows, columns, to, rows); });
}

/// How a group's windows, counted through all images, are the columns of a matrix.
struct Columns {
  explicit Columns(const Convolution& given)
      : sizes(given), plane(Windows::count(given.windows.input)), each_image(Windows::count(given.windows.output)) {
    width = std::min(count(), std::max<Size>(kTileElements / std::max(depth(), sizes.outputs) / kLeastTileWidth, 1) *
                                  kLeastTileWidth);
  }

  Size count() const { return sizes.images * each_image; }
  Size depth() const { return std::ssize(rows); }
  Size tiles() const { return divide_up(count(), width); }
  /// How many tiles are worth a thread.
  Size grain() const { return divide_up(kLeastWork, width * depth() * sizes.outputs); }

  const Convolution& sizes;
  Size plane, each_image;
  Size width = 0;  ///< Of a full tile.
  detail::BlockVector<Size> rows = sizes.taps();
};

/// Some consecutive columns of one group, with room for them and for their outputs.
template <class T>
class Tile {
 public:
  explicit Tile(const Columns& columns)
      : columns_(columns),
        windows_(room_for<T>(columns.depth() * columns.width)),
        outputs_(room_for<T>(columns.sizes.outputs * columns.width)) {}

  void move_to(Size group, Size begin, Size end) {
    const Convolution& sizes = columns_.sizes;
    const Windows& w = sizes.windows;
    width_ = end - begin;
    runs_.clear();
    for (Size next = begin; next < end; next += runs_.back().length) {
      const Size position = next % columns_.each_image, block = next / columns_.each_image * sizes.groups + group;
      runs_.push_back({block * sizes.inputs * columns_.plane + w.offset(position, w.output, w.stride),
                       block * sizes.outputs * columns_.each_image + position, next - begin,
                       std::min(w.output[2] - position % w.output[2], end - next)});
    }
  }
  void move_to(Size group, Size tile) {
    move_to(group, tile * columns_.width, std::min((tile + 1) * columns_.width, columns_.count()));
  }

  Size width() const { return width_; }
  T* windows() { return windows_.get(); }
  T* outputs() { return outputs_.get(); }

  void read_windows(const T* input) {
    pair_windows(input, [](const T& element, T& own) GRAPH_IN_LOOP { own = element; });
  }
  void add_windows_to(T* input) {
    pair_windows(input, [](T& element, T own) GRAPH_IN_LOOP { element += own; });
  }
  void read_outputs(const T* output) {
    pair_outputs([&](Size at, T* own, Size length) { std::copy_n(output + at, length, own); });
  }
  void write_outputs(T* output) {
    pair_outputs([&](Size at, const T* own, Size length) { std::copy_n(own, length, output + at); });
  }

 private:
  /// Windows that follow one another along the last axis.
  struct Run {
    Size input, output, column, length;
  };

  template <class Element, class Action>
  void pair_windows(Element* input, const Action& action) {
    const Size stride = columns_.sizes.windows.stride[2];
    with_wide_vectors<32>([&](auto) {
      T* row = windows_.get();
      for (const Size distance : columns_.rows) {
        for (const Run& run : runs_) {
          Element* __restrict const elements = input + distance + run.input;
          T* __restrict const own = row + run.column;
          const Size length = run.length;
          if (stride == 1) {
            GRAPH_OFTEN_SHORT
            for (Size i = 0; i < length; ++i) action(elements[i], own[i]);
          } else {
            for (Size i = 0; i < length; ++i) action(elements[i * stride], own[i]);
          }
        }
        row += width_;
      }
    });
  }

  template <class Action>
  void pair_outputs(const Action& action) {
    for (Size channel = 0; channel < columns_.sizes.outputs; ++channel) {
      for (const Run& run : runs_)
        action(run.output + channel * columns_.each_image, outputs_.get() + channel * width_ + run.column, run.length);
    }
  }

  const Columns& columns_;
  decltype(room_for<T>(0)) windows_, outputs_;
  detail::BlockVector<Run> runs_;
  Size width_ = 0;
};

}  // namespace

detail::BlockVector<Size> Convolution::taps() const {
  const Size each = Windows::count(windows.window);
  detail::BlockVector<Size> all(static_cast<std::size_t>(inputs * each));
  for (Size i = 0; i < inputs * each; ++i)
    all[i] = i < each ? windows.offset(i, windows.window, dilation) : all[i - each] + Windows::count(windows.input);
  return all;
}

template <class T>
void convolve(const Convolution& sizes, const T* input, const T* weights, T* output) {
  if constexpr (std::is_same_v<T, float>) {
    if (convolve_by_winograd(sizes, input, weights, output)) return;
  }
  if (convolve_directly(sizes, input, weights, output)) return;
  const Columns columns(sizes);
  const Size tiles = columns.tiles(), depth = columns.depth();
  parallel::parallel_for(sizes.groups * tiles, columns.grain(), [&](Size begin, Size end) {
    Tile<T> tile(columns);
    for (Size piece = begin; piece < end; ++piece) {
      const Size group = piece / tiles;
      tile.move_to(group, piece % tiles);
      tile.read_windows(input);
      multiply_matrices(weights + group * sizes.outputs * depth, tile.windows(), tile.outputs(), sizes.outputs, depth,
                        tile.width());
      tile.write_outputs(output);
    }
  });
}

// Windows overlap, so a thread takes whole images.
template <class T>
void convolve_transposed(const Convolution& sizes, T* input, const T* weights, const T* output) {
  const Columns columns(sizes);
  const Size depth = columns.depth(), each_group = sizes.outputs * depth;
  const auto turned = room_for<T>(sizes.groups * each_group);
  for (Size group = 0; group < sizes.groups; ++group)
    transpose(weights + group * each_group, sizes.outputs, depth, turned.get() + group * each_group);
  const Size span = std::max<Size>(columns.width / columns.each_image, 1) * columns.each_image;
  const Size spans = divide_up(columns.count(), span);
  parallel::parallel_for(sizes.groups * spans, divide_up(kLeastWork, span * each_group), [&](Size begin, Size end) {
    Tile<T> tile(columns);
    for (Size piece = begin; piece < end; ++piece) {
      const Size group = piece / spans, last = std::min((piece % spans + 1) * span, columns.count());
      for (Size first = piece % spans * span; first < last; first += columns.width) {
        tile.move_to(group, first, std::min(first + columns.width, last));
        tile.read_outputs(output);
        multiply_matrices(turned.get() + group * each_group, tile.outputs(), tile.windows(), depth, sizes.outputs,
                          tile.width());
        tile.add_windows_to(input);
      }
    }
  });
}

// A thread sums a share of the tiles in `double`, and the shares are added in order.
template <class T>
void convolve_for_weights(const Convolution& sizes, const T* input, T* weights, const T* output) {
  constexpr Size kMostShares = 32, kMostSums = Size{1} << 21;
  const Columns columns(sizes);
  const Size tiles = columns.tiles(), depth = columns.depth(), each_group = sizes.outputs * depth;
  const Size shares = std::clamp<Size>(kMostSums / (sizes.groups * each_group), 1, std::min(tiles, kMostShares));
  detail::BlockVector<double> sums(static_cast<std::size_t>(sizes.groups * shares * each_group));
  parallel::parallel_for(sizes.groups * shares, divide_up(columns.grain(), tiles / shares), [&](Size begin, Size end) {
    Tile<T> tile(columns);
    const auto turned = room_for<T>(sizes.outputs * columns.width), part = room_for<T>(each_group);
    for (Size piece = begin; piece < end; ++piece) {
      double* const own = sums.data() + piece * each_group;
      for (Size next = piece % shares; next < tiles; next += shares) {
        tile.move_to(piece / shares, next);
        tile.read_windows(input);
        tile.read_outputs(output);
        transpose(tile.outputs(), sizes.outputs, tile.width(), turned.get());
        multiply_matrices(tile.windows(), turned.get(), part.get(), depth, tile.width(), sizes.outputs);
        for (Size i = 0; i < each_group; ++i) own[i] += part[i];
      }
    }
  });
  const auto totals = room_for<T>(each_group);
  for (Size group = 0; group < sizes.groups; ++group) {
    double* const first = sums.data() + group * shares * each_group;
    for (Size share = 1; share < shares; ++share) {
      for (Size i = 0; i < each_group; ++i) first[i] += first[share * each_group + i];
    }
    std::transform(first, first + each_group, totals.get(), [](double sum) { return static_cast<T>(sum); });
    transpose(totals.get(), depth, sizes.outputs, weights + group * each_group);
  }
}

template void convolve(const Convolution&, const float*, const float*, float*);
template void convolve(const Convolution&, const double*, const double*, double*);
template void convolve_transposed(const Convolution&, float*, const float*, const float*);
template void convolve_transposed(const Convolution&, double*, const double*, const double*);
template void convolve_for_weights(const Convolution&, const float*, float*, const float*);
template void convolve_for_weights(const Convolution&, const double*, double*, const double*);

}  // namespace graph::kernels
