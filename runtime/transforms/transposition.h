// Forward mode through a derivative of the user's, which is written for reverse mode.
#pragma once

#include <functional>

#include "transforms/transform.h"

namespace graph::autodiff {

inline constexpr const char* kNotLinear =
    "custom_gradient: forward mode needs a backward function that is linear in its cotangent";

struct Transposed {
  Operands tangents;  ///< Of the results. Absent where there can be none.
  ops::Operand is_linear;
};

/// The gradients of a scalar function at some values.
using Gradients = std::function<Operands(const Operands& at, const std::function<ops::Operand(const Operands&)>& loss)>;

/// `backward` gives the inputs' cotangents from the results'. The inputs' `tangents` may be absent.
Transposed transpose_rule(const Operands& results, const Operands& tangents,
                          const std::function<Operands(const Operands&)>& backward, const Gradients& gradients);

/// The sum of the products of two tensors' elements, as an `f64`. That of complex ones is of their parts.
ops::Operand inner_product(const ops::Operand& a, const ops::Operand& b);

}  // namespace graph::autodiff
