// Forward-mode rules. A *tangent* is a value's derivative in some direction, and has that value's type.
#pragma once

#include <vector>

#include "primitives/vjp.h"

namespace graph::autodiff {

/// One use of a primitive.
struct JvpContext {
  Operand tangent_or_zeros(std::size_t position) const;

  Op op;
  const ir::Attributes& attributes;
  std::vector<Operand> operands{};
  std::vector<Operand> tangents{};  ///< Of the operands. Those that are zero may be absent.
  std::vector<Operand> results{};
};

/// Runs the op's rule. Gives nothing where all are zero. Throws `InternalError` for a record that lacks one.
std::vector<Operand> tangents_of_results(const JvpContext& context);

/// For an op that is linear in its floating operands taken together.
std::vector<Operand> linear_jvp(const JvpContext& context);
/// For one that is linear in each of its first two, as a product is.
std::vector<Operand> bilinear_jvp(const JvpContext& context);

}  // namespace graph::autodiff
