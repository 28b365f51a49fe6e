// Discrete Fourier transforms of any length, in O(n log n). None divides by the length.
#pragma once

#include <cstdint>

#include "graph/detail/array.hpp"

namespace graph::kernels {

enum class Fourier : std::uint8_t {
  forward,
  inverse,
  from_real,  ///< Forward, giving the first n / 2 + 1 frequencies.
  to_real,    ///< Inverse, from those. The imaginary parts that a real signal lacks are ignored.
};

/// Transforms each line along the axis into the same line of `output`. No line is empty.
void transform_lines(Fourier kind, const detail::Array& input, int axis, detail::Array& output);

}  // namespace graph::kernels
