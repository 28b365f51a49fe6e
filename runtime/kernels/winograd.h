#pragma once

#include "kernels/convolution.h"

namespace graph::kernels {

/// `convolve` by Winograd's F(2x2, 3x3), which takes 16 products for four outputs in place of 36. Returns false if the
/// sizes do not suit it, or if a result is not finite: its differences would turn an infinity into NaN.
bool convolve_by_winograd(const Convolution& sizes, const float* input, const float* weights, float* output);

}  // namespace graph::kernels
