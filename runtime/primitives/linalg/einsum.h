// The product of two tensors in Einstein's notation. It is a primitive only so that an export can show it: every back
// end gets the transposes and the `matmul` that it stands for.
#pragma once

#include <string>
#include <string_view>

#include "operands/operand.h"

namespace graph::ops {

/// The label of each axis of the operands and of the result. A label occurs once in each of two or three of them.
struct Equation {
  /// From `text()`.
  static Equation parsed(std::string_view text);
  /// `ij,jk->ik`.
  std::string text() const { return left + ',' + right + "->" + result; }

  std::string left, right, result;
};

Op einsum_op();
/// The primitive, whose `function` attribute is the equation's text.
Operand einsum_node(const Equation& equation, const Operand& left, const Operand& right);
Operand einsum_by_matmul(const Equation& equation, const Operand& left, const Operand& right);

/// Transposes `x`, whose axes have the labels `from`, so that they have those of `to`.
Operand reordered(const Operand& x, std::string_view from, std::string_view to);
/// The labels of `all` that `other` has too, or that it lacks.
std::string shared_labels(std::string_view all, std::string_view other);
std::string labels_outside(std::string_view all, std::string_view other);

inline constexpr std::string_view kLabels = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

}  // namespace graph::ops
