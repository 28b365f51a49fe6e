#include "kernels/direct_convolution.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/block_allocator.h"
#include "core/parallel_for.h"
#include "kernels/rounding.h"
#include "kernels/tile.h"
#include "kernels/transposition.h"
#include "kernels/vectors.h"

namespace graph::kernels {
namespace {

using Size = std::int64_t;

/// Each block of the depth is summed apart. Past this many, `f32` totals would lose more than a product's do.
constexpr Size kDepth = 256, kMostBlocks = 64;
constexpr Size kLeastWork = Size{1} << 16;

/// For a group with many outputs. Vectors run across those, and each element of the input is broadcast, so strides and
/// short rows cost nothing. A piece is a *panel* of outputs at a *band* of windows, which are counted through all
/// images.
template <class T, int kBytes, int kVectors>
class AcrossOutputs {
 public:
  AcrossOutputs(const Convolution& sizes, const T* input, const T* weights, T* output)
      : sizes_(sizes), input_(input), weights_(weights), output_(output) {}

  void run() const {
    const Size work = band_ * kPanel * depth_;
    parallel::parallel_for(sizes_.groups * bands_ * panels_, divide_up(kLeastWork, work), [&](Size begin, Size end) {
      const auto sums = detail::block_for_overwrite<T>(static_cast<std::size_t>(band_ * kPanel));
      const auto starts = detail::block_for_overwrite<const T*>(static_cast<std::size_t>(band_));
      with_vectors<kBytes>([&](auto) {
        for (Size piece = begin; piece < end; ++piece) {
          const Size group = piece / panels_ / bands_, first = piece / panels_ % bands_ * band_;
          const Size count = std::min(band_, windows_ - first), channel = piece % panels_ * kPanel;
          if (piece == begin || channel == 0) find_starts(group, first, count, starts.get());
          multiply(group, channel, starts.get(), count, sums.get());
          write(group, channel, first, count, sums.get());
        }
      });
    });
  }

 private:
  using Tile = TileProduct<T, kBytes, kVectors>;
  static constexpr Size kRows = Tile::kRows, kPanel = Tile::kPanel, kLineBytes = 64;
  /// About half of a first-level cache.
  static constexpr Size kBlock = std::min<Size>(kDepth, 24 * 1024 / (kVectors * kBytes));
  /// Packing the weights again for each band costs about as much as four windows.
  static constexpr Size kMostBand = 64 * kRows;

  GRAPH_IN_LOOP void find_starts(Size group, Size first, Size count, const T** starts) const {
    const Windows& w = sizes_.windows;
    for (Size i = 0; i < count;) {
      const Size image = (first + i) / each_image_, position = (first + i) % each_image_;
      const T* start = input_ + (image * sizes_.groups + group) * sizes_.inputs * Windows::count(w.input) +
                       w.offset(position, w.output, w.stride);
      for (Size x = position % w.output[2]; x < w.output[2] && i < count; ++x, start += w.stride[2])
        starts[i++] = start;
    }
  }

  GRAPH_IN_LOOP void multiply(Size group, Size channel, const T* const* starts, Size count, T* sums) const {
    alignas(kBytes) std::array<T, kBlock * kPanel> panel;
    const Size width = std::min(kPanel, sizes_.outputs - channel), block = divide_up(depth_, divide_up(depth_, kBlock));
    const T* const weights = weights_ + (group * sizes_.outputs + channel) * depth_;
    if (width < kPanel) panel.fill(0);
    for (Size first = 0; first < depth_; first += block) {
      const Size depth = std::min(block, depth_ - first);
      Transposition<T, kBytes>::copy(weights + first, depth_, width, depth, panel.data(), kPanel);
      // The next block's weights arrive meanwhile, a few rows for each tile. After the last come the next panel's.
      const T* const next = weights + (first + block < depth_ ? first + block : kPanel * depth_);
      const Size rows_each = divide_up(kPanel * kRows, count);
      const Tile tile{panel.data(), depth, first == 0};
      const Size* const taps = taps_.data() + first;
      for (Size row = 0, fetched = 0; row < count;) {
        for (const Size stop = std::min(fetched + rows_each, kPanel); fetched < stop; ++fetched) {
          for (Size at = 0; at < block; at += kLineBytes / sizeof(T))
            __builtin_prefetch(next + fetched * depth_ + at, 0, 2);
        }
        const Size rows = Tile::height(count - row);
        tile.add(
            rows, [&](int i, Size step) GRAPH_IN_LOOP { return starts[row + i][taps[step]]; }, sums + row * kPanel);
        row += rows;
      }
    }
  }

  GRAPH_IN_LOOP void write(Size group, Size channel, Size first, Size count, const T* sums) const {
    for (Size i = 0, length = 0; i < count; i += length) {
      const Size image = (first + i) / each_image_, position = (first + i) % each_image_;
      length = std::min(count - i, each_image_ - position);
      T* const to = output_ + ((image * sizes_.groups + group) * sizes_.outputs + channel) * each_image_ + position;
      Transposition<T, kBytes>::copy(sums + i * kPanel, kPanel, length, std::min(kPanel, sizes_.outputs - channel), to,
                                     each_image_);
    }
  }

  const Convolution& sizes_;
  const T *input_, *weights_;
  T* output_;
  const detail::BlockVector<Size> taps_ = sizes_.taps();
  const Size depth_ = std::ssize(taps_), each_image_ = Windows::count(sizes_.windows.output);
  const Size windows_ = sizes_.images * each_image_, panels_ = divide_up(sizes_.outputs, kPanel);
  const Size band_ = divide_up(windows_, divide_up(windows_, kMostBand) * kRows) * kRows,
             bands_ = divide_up(windows_, band_);
};

/// For a group with few outputs, as in a filter or a depthwise convolution. Vectors run along the rows of the result.
template <class T, int kBytes>
class AlongRows {
 public:
  AlongRows(const Convolution& sizes, const T* input, const T* weights, T* output)
      : sizes_(sizes), input_(input), weights_(weights), output_(output) {}

  void run() const {
    const Windows& w = sizes_.windows;
    const Size length = w.output[2], lines = w.output[0] * w.output[1], parts = divide_up(length, kMostLength);
    const Size work = std::min(length, kMostLength) * sizes_.outputs * depth_;
    parallel::parallel_for(
        sizes_.images * sizes_.groups * lines * parts, divide_up(kLeastWork, work), [&](Size begin, Size end) {
          with_vectors<kBytes>([&](auto) {
            for (Size piece = begin; piece < end; ++piece) {
              const Size line = piece / parts % lines, plane = piece / parts / lines;
              const Size first = piece % parts * kMostLength, last = std::min(first + kMostLength, length);
              const T* const from = input_ + plane * sizes_.inputs * Windows::count(w.input) +
                                    w.offset(line * length, w.output, w.stride);
              for (Size channel = 0; channel < sizes_.outputs; ++channel) {
                const T* const weights = weights_ + (plane % sizes_.groups * sizes_.outputs + channel) * depth_;
                row<kMostVectors>(from, weights, output_ + ((plane * sizes_.outputs + channel) * lines + line) * length,
                                  first, last);
              }
            }
          });
        });
  }

 private:
  using Lanes = Vector<T, kBytes>;
  static constexpr int kMostVectors = 8;
  static constexpr Size kLanes = kBytes / sizeof(T), kMostLength = 4096;

  /// The last stretch may overlap the one before it, but never another thread's.
  template <int kVectors>
  GRAPH_IN_LOOP void row(const T* from, const T* weights, T* to, Size first, Size last) const {
    constexpr Size kLength = kVectors * kLanes;
    for (; first + kLength <= last; first += kLength) stretch<kVectors>(from + first, weights, to + first);
    if constexpr (kVectors > 1) {
      row<kVectors / 2>(from, weights, to, first, last);
    } else if (first < last && (last - 1) % kMostLength >= kLanes) {
      stretch<1>(from + last - kLanes, weights, to + last - kLanes);
    } else {
      for (; first < last; ++first) {
        to[first] = 0;
        for (Size step = 0; step < depth_; ++step) to[first] += from[first + taps_[step]] * weights[step];
      }
    }
  }

  template <int kVectors>
  GRAPH_IN_LOOP void stretch(const T* from, const T* weights, T* to) const {
    Lanes sums[kVectors] = {};
    for (Size step = 0; step < depth_; ++step) {
#pragma GCC unroll 8
      for (int i = 0; i < kVectors; ++i) {
        Lanes elements;
        std::memcpy(&elements, from + taps_[step] + i * kLanes, kBytes);
        sums[i] += elements * weights[step];
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) std::memcpy(to + i * kLanes, &sums[i], kBytes);
  }

  const Convolution& sizes_;
  const T *input_, *weights_;
  T* output_;
  const detail::BlockVector<Size> taps_ = sizes_.taps();
  const Size depth_ = std::ssize(taps_);
};

template <class T, int kBytes>
bool convolve_with(const Convolution& sizes, const T* input, const T* weights, T* output) {
  constexpr Size kLanes = kBytes / sizeof(T);
  const Size depth = sizes.inputs * Windows::count(sizes.windows.window);
  const bool has_rows = sizes.windows.stride[2] == 1 && sizes.windows.output[2] >= kLanes && depth <= 4 * kDepth;
  if (has_rows && sizes.outputs < kLanes) return AlongRows<T, kBytes>(sizes, input, weights, output).run(), true;
  if (2 * sizes.outputs <= kLanes || depth > kMostBlocks * kDepth) return false;
  // The widest vectors come with twice the registers.
  if constexpr (kBytes == 64) {
    if (sizes.outputs % (4 * kLanes) == 0)
      return AcrossOutputs<T, kBytes, 4>(sizes, input, weights, output).run(), true;
  }
  return AcrossOutputs<T, kBytes, 2>(sizes, input, weights, output).run(), true;
}

}  // namespace

template <class T>
bool convolve_directly(const Convolution& sizes, const T* input, const T* weights, T* output) {
  return at_vector_width([&](auto bytes) { return convolve_with<T, bytes()>(sizes, input, weights, output); });
}

template bool convolve_directly(const Convolution&, const float*, const float*, float*);
template bool convolve_directly(const Convolution&, const double*, const double*, double*);

}  // namespace graph::kernels
