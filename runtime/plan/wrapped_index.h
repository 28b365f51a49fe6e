#pragma once

#include <cstdint>
#include <optional>
#include <utility>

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

/// The indices of a condition that holds if they all lie from 0 to below the size, and that size. Indexing makes it:
/// it wraps the least or the greatest index, and compares that. Otherwise null.
inline std::pair<const ir::Value*, std::int64_t> tested_indices(const ir::Value* condition) {
  const auto widened = [](const ir::Value* value) {
    const ir::Node* cast = passes::defined_by(value, ir::Op::cast);
    const DType from = cast != nullptr ? cast->operands[0]->type.dtype : boolean;
    return (from == i32 || from == i64) && (value->type.dtype == i64 || value->type.dtype == u64) ? cast->operands[0]
                                                                                                  : value;
  };
  const ir::Node* test = passes::defined_by(condition, ir::Op::less);
  const auto size = test != nullptr ? passes::constant_scalar<std::uint64_t>(test->operands[1]) : std::nullopt;
  const ir::Value* index = size ? unwrapped_index(widened(test->operands[0])) : nullptr;
  const ir::Node* choice = index != nullptr ? passes::defined_by(widened(index), ir::Op::select) : nullptr;
  if (choice == nullptr || !std::in_range<std::int32_t>(*size)) return {};
  const ir::Node *least = passes::defined_by(choice->operands[1], ir::Op::reduce_min),
                 *greatest = passes::defined_by(choice->operands[2], ir::Op::reduce_max);
  if (least == nullptr || greatest == nullptr || least->operands[0] != greatest->operands[0]) return {};
  return {least->operands[0], static_cast<std::int64_t>(*size)};
}

}  // namespace graph::plan
