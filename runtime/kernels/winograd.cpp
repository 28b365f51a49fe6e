// A *patch* is the 4 by 4 inputs that give 2 by 2 outputs. Patches and filters are each transformed into 16 *terms*,
// and each term is summed over the channels by a product of matrices. An output still depends on its own window alone,
// which is not so with larger patches.
#include "kernels/winograd.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "core/parallel_for.h"
#include "kernels/tile.h"
#include "kernels/transposition.h"

namespace graph::kernels {
namespace {

using Size = std::int64_t;

constexpr Size kTerms = 16, kTaps = 9;
/// With less, the transforms cost what the products save.
constexpr Size kLeastChannels = 32, kLeastPatches = 16;
constexpr Size kMostChannels = 4096;
/// These keep the transformed filters and the sums of a piece in the second-level cache.
constexpr Size kBlock = 128, kBandPatches = 56;
constexpr Size kBandsOfThread = 2;
/// An output that is this much smaller than its patch's terms may be mostly their rounding, as beside a large input
/// whose weight is zero. It is summed directly, which about one in 2,000 ordinary outputs then is too.
constexpr float kMostCancellation = 8192;
/// Keeps the terms out of each other's cache sets.
constexpr Size kLine = 64 / sizeof(float);

template <int kBytes, int kVectors>
class Winograd {
 public:
  using Tile = TileProduct<float, kBytes, kVectors>;

  Winograd(const Convolution& sizes, const float* input, const float* weights, float* output)
      : sizes_(sizes), input_(input), weights_(weights), output_(output) {}

  /// Rows of patches are counted through all images, and a *band* of them is transformed at a time. Threads take whole
  /// bands if there are enough, and otherwise share each.
  bool run() {
    const Size rows = sizes_.images * down_;
    const Size band = divide_up(rows, divide_up(rows, std::max<Size>(kBandPatches / across_, 1)));
    const Size bands = divide_up(rows, band);
    const auto some_bands = [&](Size begin, Size end) {
      const Room terms(kTerms * (band * across_ * channels_ + kLine));
      for (Size i = begin; i < end && is_finite_; ++i) run_band(i * band, std::min(band, rows - i * band), terms.start);
    };
    bands >= kBandsOfThread* parallel::thread_count() ? parallel::parallel_for(bands, 1, some_bands)
                                                      : some_bands(0, bands);
    return is_finite_;
  }

 private:
  using Lanes = Vector<float, kBytes>;
  static constexpr Size kLanes = kBytes / sizeof(float), kPanel = Tile::kPanel, kFilterStride = kBlock * kPanel + kLine;

  /// Aligned to a vector.
  struct Room {
    explicit Room(Size count) : block(detail::block_for_overwrite<float>(static_cast<std::size_t>(count + kLanes))) {}
    decltype(detail::block_for_overwrite<float>(0)) block;
    float* start = block.get() + -reinterpret_cast<std::uintptr_t>(block.get()) % kBytes / sizeof(float);
  };

  /// `terms` is [term, patch, channel], and the sums are [term, patch, output].
  void run_band(Size first, Size rows, float* terms) {
    const Size patches = rows * across_, stride = patches * kPanel + kLine;
    parallel::parallel_for(rows, 1, [&](Size begin, Size end) {
      const Room pixels(4 * width_ * channels_);
      with_vectors<kBytes>([&](auto) {
        for (Size row = begin; row < end; ++row)
          transform_patches(first + row, pixels.start, terms + row * across_ * channels_, term_stride(patches));
      });
    });
    parallel::parallel_for(sizes_.outputs / kPanel, 1, [&](Size begin, Size end) {
      const Room filters(kTerms * kFilterStride), sums(kTerms * stride), pixels(4 * across_ * kPanel);
      with_vectors<kBytes>([&](auto) {
        for (Size channel = begin * kPanel; channel < end * kPanel; channel += kPanel) {
          multiply(terms, patches, channel, filters.start, sums.start, stride);
          for (Size row = 0; row < rows; ++row)
            write(first + row, channel, sums.start + row * across_ * kPanel, stride, pixels.start);
        }
      });
    });
  }

  Size term_stride(Size patches) const { return patches * channels_ + kLine; }

  GRAPH_IN_LOOP static void load(const float* from, Lanes& to) { std::memcpy(&to, from, kBytes); }
  GRAPH_IN_LOOP static void store(const Lanes& from, float* to) { std::memcpy(to, &from, kBytes); }

  /// Past an odd edge it repeats the last input, which only outputs that are dropped depend on.
  GRAPH_IN_LOOP void transform_patches(Size row, float* pixels, float* first_terms, Size stride) const {
    const Size top = row % down_ * 2, lines = std::min<Size>(4, height_ - top), plane = height_ * width_;
    Transposition<float, kBytes>::copy(input_ + row / down_ * channels_ * plane + top * width_, plane, channels_,
                                       lines * width_, pixels, channels_);
    const Size line = width_ * channels_, channels = channels_;
    for (Size patch = 0; patch < across_; ++patch) {
      const Size last_column = std::min<Size>(3, width_ - 1 - 2 * patch) * channels;
      float* const terms = first_terms + patch * channels;
      for (Size channel = 0; channel < channels; channel += kLanes) {
        Lanes mixed[4][4];
#pragma GCC unroll 4
        for (Size x = 0; x < 4; ++x) {
          const float* const from = pixels + 2 * patch * channels + (x < 3 ? x * channels : last_column) + channel;
          Lanes a, b, c, d;
          load(from, a), load(from + line, b), load(from + 2 * line, c), load(from + (lines - 1) * line, d);
          mixed[0][x] = a - c, mixed[1][x] = b + c, mixed[2][x] = c - b, mixed[3][x] = b - d;
        }
#pragma GCC unroll 4
        for (Size y = 0; y < 4; ++y) {
          float* const to = terms + 4 * y * stride + channel;
          const auto& [a, b, c, d] = mixed[y];
          store(a - c, to), store(b + c, to + stride), store(c - b, to + 2 * stride), store(b - d, to + 3 * stride);
        }
      }
    }
  }

  GRAPH_IN_LOOP void transform_filters(const float* weights, Size depth, float* filters) const {
    alignas(kBytes) std::array<float, kLanes * kTaps * kPanel> taps;
    for (Size first = 0; first < depth; first += kLanes) {
      Transposition<float, kBytes>::copy(weights + first * kTaps, channels_ * kTaps, kPanel, kLanes * kTaps,
                                         taps.data(), kPanel);
      for (Size at = 0; at < kLanes * kPanel; at += kLanes) {
        const float* const from = taps.data() + at / kPanel * kTaps * kPanel + at % kPanel;
        Lanes mixed[4][3];
#pragma GCC unroll 3
        for (Size x = 0; x < 3; ++x) {
          Lanes a, b, c;
          load(from + x * kPanel, a), load(from + (3 + x) * kPanel, b), load(from + (6 + x) * kPanel, c);
          mixed[0][x] = a, mixed[1][x] = 0.5F * (a + c + b), mixed[2][x] = 0.5F * (a + c - b), mixed[3][x] = c;
        }
#pragma GCC unroll 4
        for (Size y = 0; y < 4; ++y) {
          float* const to = filters + 4 * y * kFilterStride + first * kPanel + at;
          const auto& [a, b, c] = mixed[y];
          store(a, to), store(0.5F * (a + c + b), to + kFilterStride);
          store(0.5F * (a + c - b), to + 2 * kFilterStride), store(c, to + 3 * kFilterStride);
        }
      }
    }
  }

  GRAPH_IN_LOOP void multiply(const float* terms, Size patches, Size channel, float* filters, float* sums,
                              Size stride) const {
    const Size channels = channels_;
    for (Size first = 0; first < channels; first += kBlock) {
      const Size depth = std::min(kBlock, channels - first);
      const float* const weights = weights_ + (channel * channels + first) * kTaps;
      transform_filters(weights, depth, filters);
      // The next block's weights arrive meanwhile, a little for each tile. After the last come the next panel's.
      const float* const next = weights + (first + depth < channels ? depth : kPanel * channels - first) * kTaps;
      const Size lines = divide_up(depth * kTaps, kLine), lines_each = divide_up(lines * Tile::kRows, patches);
      for (Size term = 0; term < kTerms; ++term) {
        const Tile tile{filters + term * kFilterStride, depth, first == 0};
        for (Size patch = 0, fetched = 0; patch < patches; patch += Tile::height(patches - patch)) {
          for (const Size stop = std::min(fetched + lines_each, lines); fetched < stop; ++fetched) {
            for (Size row = term; row < kPanel; row += kTerms)
              __builtin_prefetch(next + row * channels * kTaps + fetched * kLine, 0, 2);
          }
          const float* const left = terms + term * term_stride(patches) + patch * channels + first;
          tile.add(
              Tile::height(patches - patch), [&](int i, Size step) GRAPH_IN_LOOP { return left[i * channels + step]; },
              sums + term * stride + patch * kPanel);
        }
      }
    }
  }

  GRAPH_IN_LOOP static void add_magnitude(const Lanes& x, Lanes& total) { total += x < 0 ? -x : x; }

  float sum_directly(Size image, Size channel, Size y, Size x) const {
    const float* weights = weights_ + channel * channels_ * kTaps;
    double total = 0;
    for (Size input = 0; input < channels_; ++input, weights += kTaps) {
      const float* const window = input_ + ((image * channels_ + input) * height_ + y) * width_ + x;
      float sum = 0;
      for (Size tap = 0; tap < kTaps; ++tap) sum += window[tap / 3 * width_ + tap % 3] * weights[tap];
      total += sum;
    }
    return static_cast<float>(total);
  }

  /// Of one pixel's outputs, from this channel on.
  GRAPH_IN_LOOP void store_checked(const Lanes& outputs, const Lanes& terms, Size row, Size channel, Size y, Size x,
                                   float* to) const {
    store(outputs, to);
    Lanes size = {};
    add_magnitude(outputs, size);
    const auto is_doubtful = size * kMostCancellation < terms;
    int any = 0;
    for (Size lane = 0; lane < kLanes; ++lane) any |= is_doubtful[lane];
    for (Size lane = 0; any != 0 && lane < kLanes; ++lane) {
      if (is_doubtful[lane] != 0) to[lane] = sum_directly(row / down_, channel + lane, y, x);
    }
  }

  /// One row of patches.
  GRAPH_IN_LOOP void write(Size row, Size channel, const float* sums, Size stride, float* pixels) {
    const Size height = height_ - 2, width = width_ - 2, top = row % down_ * 2;
    Lanes zeros = {};
    for (Size at = 0; at < across_ * kPanel; at += kLanes) {
      Lanes mixed[2][4], terms = {};
#pragma GCC unroll 4
      for (Size x = 0; x < 4; ++x) {
        const float* const from = sums + x * stride + at;
        Lanes a, b, c, d;
        load(from, a), load(from + 4 * stride, b), load(from + 8 * stride, c), load(from + 12 * stride, d);
        mixed[0][x] = a + b + c, mixed[1][x] = b - c - d;
        add_magnitude(a, terms), add_magnitude(b, terms), add_magnitude(c, terms), add_magnitude(d, terms);
      }
      const Size column = at / kPanel * 2;
#pragma GCC unroll 2
      for (Size y = 0; y < 2; ++y) {
        if (top + y == height) break;
        float* const to = pixels + (y * width + column) * kPanel + at % kPanel;
        const auto& [a, b, c, d] = mixed[y];
        const Lanes left = a + b + c, right = b - c - d;
        const Size own = channel + at % kPanel;
        store_checked(left, terms, row, own, top + y, column, to);
        if (column + 1 < width) store_checked(right, terms, row, own, top + y, column + 1, to + kPanel);
        zeros += 0 * (left + right);
      }
    }
    for (Size lane = 0; lane < kLanes; ++lane) {
      if (zeros[lane] != 0) is_finite_ = false;
    }
    float* const to = output_ + ((row / down_ * sizes_.outputs + channel) * height + top) * width;
    Transposition<float, kBytes>::copy(pixels, kPanel, std::min<Size>(2, height - top) * width, kPanel, to,
                                       height * width);
  }

  const Convolution& sizes_;
  const float *input_, *weights_;
  float* output_;
  const Size channels_ = sizes_.inputs, height_ = sizes_.windows.input[1], width_ = sizes_.windows.input[2];
  const Size down_ = (height_ - 1) / 2, across_ = (width_ - 1) / 2;
  std::atomic<bool> is_finite_ = true;
};

}  // namespace

bool convolve_by_winograd(const Convolution& sizes, const float* input, const float* weights, float* output) {
  const Windows& w = sizes.windows;
  const Windows::Sizes ones{1, 1, 1};
  if (w.window != Windows::Sizes{1, 3, 3} || w.stride != ones || sizes.dilation != ones || w.input[0] != 1 ||
      sizes.groups != 1 || std::min(sizes.inputs, sizes.outputs) < kLeastChannels || sizes.inputs > kMostChannels ||
      divide_up(w.output[1], 2) * divide_up(w.output[2], 2) < kLeastPatches) {
    return false;
  }
  return at_vector_width([&](auto bytes) {
    // The widest vectors come with twice the registers.
    using Kernel = Winograd<bytes(), bytes() == 64 ? 4 : 2>;
    return sizes.inputs * sizeof(float) % bytes() == 0 && sizes.outputs % Kernel::Tile::kPanel == 0 &&
           Kernel(sizes, input, weights, output).run();
  });
}

}  // namespace graph::kernels
