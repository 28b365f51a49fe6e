// The functions of complex numbers that the `libm` primitive computes, one part of the result at a time.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "graph/detail/array.hpp"

namespace graph::kernels {

/// What a name such as "csqrt_real" stands for. Its operands are the real and imaginary part of each argument.
struct ComplexPart {
  std::string_view function;  ///< C's name for it, or "cmul" or "cdiv" for an operator.
  bool is_imaginary;
  std::size_t operands;
};

/// Nothing for any other name.
std::optional<ComplexPart> find_complex_part(std::string_view name);

/// Each operand has one element or as many as the result.
detail::Array compute(const ComplexPart& part, std::span<const detail::Array> operands, const Shape& shape);

}  // namespace graph::kernels
