#pragma once

#include <array>
#include <string_view>

#include "kernels/fourier.h"
#include "operands/sizes.h"

namespace graph::ops {

using kernels::Fourier;

/// Of its primitive.
constexpr std::string_view name_of(Fourier kind) {
  return std::array{"fft", "ifft", "rfft", "irfft"}[static_cast<std::size_t>(kind)];
}

/// How many frequencies describe a real signal.
inline Dim half_spectrum(Dim length) { return combined(Op::add, combined(Op::divide, length, 2), 1); }

/// The transform of signals of that length, which is not divided by it.
inline Operand fourier(Fourier kind, Operand x, int axis, Dim length) {
  const Dims whole =
      detail::with_dimension(shape(x), axis, kind == Fourier::from_real ? half_spectrum(length) : length);
  return apply_shaped(ir::op_named(name_of(kind)), {&x, 1}, whole, {.axis = axis});
}

}  // namespace graph::ops
