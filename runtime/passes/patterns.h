// Questions that passes ask about values and ops.
#pragma once

#include <optional>

#include "ir/graph.h"

namespace graph::passes {

/// The node that defines the value, when it is an `op`.
inline const ir::Node* defined_by(const ir::Value* value, ir::Op op) {
  return value->node != nullptr && value->node->op == op ? value->node : nullptr;
}

inline bool is_commutative(ir::Op op) { return ir::definition(op).is_commutative; }

/// The value of a 0-d constant of C++ type `T`.
template <class T>
std::optional<T> constant_scalar(const ir::Value* value) {
  const ir::Node* node = defined_by(value, ir::Op::constant);
  if (node == nullptr || value->type != ir::Type{dtype_of<T>(), {}}) return std::nullopt;
  return *node->constant.as<T>();
}

/// A 0-d array of any dtype.
inline ir::Array number_of(DType dtype, double number) { return ir::Array::scalar(number, dtype); }

/// Whether the value is a 0-d constant with the very bits of `number`, so 0.0 is not -0.0.
inline bool is_number(const ir::Value* value, double number) {
  const ir::Node* node = defined_by(value, ir::Op::constant);
  return node != nullptr && node->constant.identical(number_of(value->type.dtype, number));
}

}  // namespace graph::passes
