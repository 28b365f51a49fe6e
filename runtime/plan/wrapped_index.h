#pragma once

#include "passes/patterns.h"

namespace graph::plan {

/// The `i64` index that some positions come from, if they are `index < 0 ? index + size : index`, as indexing makes
/// them for a fixed size. Otherwise null.
inline const ir::Value* unwrapped_index(const ir::Value* positions) {
  const ir::Node* choice = passes::defined_by(positions, ir::Op::select);
  const ir::Node* test = choice != nullptr ? passes::defined_by(choice->operands[0], ir::Op::less) : nullptr;
  if (test == nullptr || positions->type.dtype != i64 || !passes::is_number(test->operands[1], 0)) return nullptr;
  const ir::Node* sum = passes::defined_by(choice->operands[1], ir::Op::add);
  const ir::Value* index = choice->operands[2];
  const bool wraps =
      sum != nullptr && sum->operands[0] == index && passes::constant_scalar<std::int64_t>(sum->operands[1]);
  return wraps && test->operands[0] == index ? index : nullptr;
}

/// The size in those positions.
inline std::int64_t wrap_of(const ir::Value* positions) {
  return *passes::constant_scalar<std::int64_t>(positions->node->operands[1]->node->operands[1]);
}

}  // namespace graph::plan
