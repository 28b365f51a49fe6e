// Discrete Fourier transforms of any length, by the names of the Python array API. `n` is the length of the signal, to
// which the input is cut or padded with zeros. `norm` says which direction divides by it: "backward", "forward", or
// "ortho" for both, by its root.
#pragma once

#include <string_view>

#include "graph/tensor.hpp"
#include "graph/yielding.hpp"

namespace graph::fft {

Tensor fft(const Tensor& x, Setting<HostInt> n = none, HostInt axis = -1, std::string_view norm = "backward");
Tensor ifft(const Tensor& x, Setting<HostInt> n = none, HostInt axis = -1, std::string_view norm = "backward");
/// Of a real signal, the `n / 2 + 1` frequencies that are not negative.
Tensor rfft(const Tensor& x, Setting<HostInt> n = none, HostInt axis = -1, std::string_view norm = "backward");
/// The real signal with those. By default its length is even.
Tensor irfft(const Tensor& x, Setting<HostInt> n = none, HostInt axis = -1, std::string_view norm = "backward");
/// The real spectrum of a signal that is its own conjugate mirror image, from its first half; and back.
Tensor hfft(const Tensor& x, Setting<HostInt> n = none, HostInt axis = -1, std::string_view norm = "backward");
Tensor ihfft(const Tensor& x, Setting<HostInt> n = none, HostInt axis = -1, std::string_view norm = "backward");

/// Over several axes, all by default. `s` has the length on each, or -1 for the input's.
Tensor fftn(const Tensor& x, const Axes& s = none, const Axes& axes = none, std::string_view norm = "backward");
Tensor ifftn(const Tensor& x, const Axes& s = none, const Axes& axes = none, std::string_view norm = "backward");
/// The last of the axes is the one that is halved.
Tensor rfftn(const Tensor& x, const Axes& s = none, const Axes& axes = none, std::string_view norm = "backward");
Tensor irfftn(const Tensor& x, const Axes& s = none, const Axes& axes = none, std::string_view norm = "backward");

/// The frequency at each position of `fft` and of `rfft`, for `n` samples that are `d` apart.
Tensor fftfreq(HostInt n, const Tensor& d = 1, DType dtype = f32);
Tensor rfftfreq(HostInt n, const Tensor& d = 1, DType dtype = f32);

/// Moves the frequency 0 to the middle of each axis, and back.
Tensor fftshift(const Tensor& x, const Axes& axes = none);
Tensor ifftshift(const Tensor& x, const Axes& axes = none);

}  // namespace graph::fft
