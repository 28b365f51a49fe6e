// Dimensions that only a run knows.
//
// A type just says that a dimension is open. While a graph is built, each such dimension also has a *name*: the 0-d
// `i64` value that holds its size, which is visible wherever the tensor is. A name is written as a dimension, so that
// ops can compare and rearrange shapes as they do fixed ones, and equal names need no check. Passes ignore names.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "ir/accelerator.h"
#include "ir/graph.h"

namespace graph::ir {

inline std::int64_t name_of(const Value* size) { return kOpen + std::bit_cast<std::int64_t>(size); }
inline Value* size_named(std::int64_t name) { return std::bit_cast<Value*>(name - kOpen); }
constexpr bool is_name(std::int64_t dimension) { return is_open(dimension) && dimension != kOpen; }

inline const Shape& named_shape(const Value& value) { return value.named != nullptr ? *value.named : value.type.shape; }
inline Shape unnamed(const Shape& shape) { return detail::with_open_as(shape, kOpen); }

/// How many of a primitive's last operands are sizes.
inline std::size_t size_operands(const Attributes& attributes) {
  return static_cast<std::size_t>(std::ranges::count(attributes.shape, kOpen));
}

/// Whether an operand or a result has an open type.
bool has_open_type(const Node& node);

/// Appends a primitive whose operands have names, names its results and returns the first. Names in the `shape`
/// attribute become operands.
Value* add_primitive(Graph& graph, std::vector<Node*>& nodes, Op op, std::vector<Value*> operands,
                     Attributes attributes, Location location);

/// Names the dimensions of a value that no primitive made. `known` is its shape with the names that it already has, and
/// nodes that measure the other open dimensions are appended.
void name_dimensions(Graph& graph, std::vector<Node*>& nodes, Value& value, Shape known, Location location);

/// Runs a primitive's kernel, or the accelerator's, on operands of whatever sizes they have. It may move from them.
Array evaluate_open(const Node& node, std::span<Array> operands, detail::Accelerator* accelerator = nullptr);
/// The same for a primitive with several results, which the host computes.
std::vector<Array> evaluate_several(Op op, std::span<Array> operands, const Attributes& attributes);

}  // namespace graph::ir
