// Gives the open dimensions of a graph's values their names, as the graph is built. Passes ignore names and leave them
// stale, so the plan gives them anew.
#pragma once

#include <span>
#include <vector>

#include "ir/accelerator.h"
#include "ir/graph.h"

namespace graph::ir {

inline Dims dims_of(const Value& value) { return value.dims != nullptr ? *value.dims : Dims(value.type.shape); }

/// How many of a primitive's last operands are sizes.
inline std::size_t size_operands(const Attributes& attributes) {
  return static_cast<std::size_t>(std::ranges::count(attributes.shape, kOpen));
}

/// Whether an operand or a result has an open type.
bool has_open_type(const Node& node);

/// A dimension as a 0-d `i64`. A constant is appended for a fixed one.
Value* value_of(Graph& graph, std::vector<Node*>& nodes, Dim size, Location location);

/// Appends a primitive whose operands have names, names its results and returns the first.
Value* add_primitive(Graph& graph, std::vector<Node*>& nodes, Op op, std::vector<Value*> operands,
                     const Attributes& attributes, Location location);
/// The same for one that has been made already. Returns what it assumes of its open dimensions.
std::vector<SizeAssumption> append_and_name(Graph& graph, std::vector<Node*>& nodes, Node& primitive);

/// Names the dimensions of a value that no primitive made. `known` is its shape with the names that it already has, and
/// nodes that measure the other open dimensions are appended.
void name_dimensions(Graph& graph, std::vector<Node*>& nodes, Value& value, Dims known, Location location);

/// Runs a primitive's kernel, or the accelerator's, on operands of whatever sizes they have. It may move from them.
Array evaluate_open(const Node& node, std::span<Array> operands, detail::Accelerator* accelerator = nullptr);
/// The same for a primitive with several results, which the host computes.
std::vector<Array> evaluate_several(Op op, std::span<Array> operands, const Attributes& attributes);

}  // namespace graph::ir
