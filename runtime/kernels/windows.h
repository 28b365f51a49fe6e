// Windows that move over the last one to three axes of [batch, channels, ...].
#pragma once

#include <array>
#include <cstdint>

#include "graph/shape.hpp"

namespace graph::kernels {

/// The limit of a stride, a dilation, a padding or a pool's window, within which no size overflows.
inline constexpr std::int64_t kLongestStep = std::int64_t{1} << 20;

/// Always over three axes, of which the first may be there only as a 1.
struct Windows {
  using Sizes = std::array<std::int64_t, 3>;

  /// The `axes` values before `end`, with `missing` for the other axes.
  static Sizes sizes(const std::int64_t* end, std::size_t axes, std::int64_t missing = 1) {
    Sizes all{missing, missing, missing};
    for (std::size_t i = 1; i <= axes; ++i) all[3 - i] = *(end - i);
    return all;
  }
  static std::int64_t count(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

  /// Where in a plane of the input the point of a grid lies that has this position in row-major order.
  std::int64_t offset(std::int64_t position, const Sizes& grid, const Sizes& spacing) const {
    const std::int64_t line = position / grid[2];
    return (line / grid[1] * spacing[0] * input[1] + line % grid[1] * spacing[1]) * input[2] +
           position % grid[2] * spacing[2];
  }

  Sizes input, output, window, stride;
};

}  // namespace graph::kernels
