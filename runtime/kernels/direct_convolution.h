#pragma once

#include "kernels/convolution.h"

namespace graph::kernels {

/// `convolve`, reading each window where it lies. Returns false, and does nothing, where that would not be the faster
/// or the accurate way.
template <class T>
bool convolve_directly(const Convolution& sizes, const T* input, const T* weights, T* output);

}  // namespace graph::kernels
