// A convolution without padding ties three arrays together. Each kernel computes one of them from the other two.
#pragma once

#include <cstdint>

#include "core/block_allocator.h"
#include "kernels/windows.h"

namespace graph::kernels {

/// Of an input [images, groups * inputs, ...], weights [groups * outputs, inputs, ...] and an output
/// [images, groups * outputs, ...]. No size is zero.
struct Convolution {
  /// For each weight of one output, the distance in the input from the start of a window.
  detail::BlockVector<std::int64_t> taps() const;

  std::int64_t images, groups, inputs, outputs;
  Windows windows;
  Windows::Sizes dilation;
};

// Of `float` or `double`, on all threads.
template <class T>
void convolve(const Convolution& sizes, const T* input, const T* weights, T* output);
/// `input` starts as zeros.
template <class T>
void convolve_transposed(const Convolution& sizes, T* input, const T* weights, const T* output);
template <class T>
void convolve_for_weights(const Convolution& sizes, const T* input, T* weights, const T* output);

}  // namespace graph::kernels
