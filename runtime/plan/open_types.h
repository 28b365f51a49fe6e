// Tensors whose sizes only a run knows. Each lives in a *slot*, which holds an array and shows its shape.
//
// One whose leading dimension alone is open has *dynamic rows*. Its offsets do not depend on that dimension, so it is
// planned and compiled as if it had `kNominalRows`, and only the outermost loop counts to the real number. A primitive
// that cannot be treated so is left to its eager kernel.
#pragma once

#include "plan/plan.h"

namespace graph::plan {

/// A prime, so that a count is a multiple of it just when it runs over the rows.
constexpr std::int64_t kNominalRows = 8'388'593;

constexpr bool is_nominal(std::int64_t count) { return count > 0 && count % kNominalRows == 0; }

/// Whether a `matmul` of the plan sums over the rows of both operands, as the gradient of a layer's weights does. The
/// transposed operand would not have dynamic rows.
inline bool sums_over_rows(const ir::Node& matmul) { return matmul.attributes.axis == 1; }

/// Makes `Plan::values`, marks the open ones and the primitives that a library computes, and gives every open type a
/// nominal shape.
void settle_open_types(Plan& plan);

}  // namespace graph::plan
