#include "ir/sizes.h"

#include <utility>

#include "graph/error.hpp"

namespace graph::ir {

namespace {

/// The open dimension among those that broadcast against one another, this far from the end.
std::int64_t broadcast_name(std::span<Value* const> operands, std::size_t from_end) {
  for (const Value* operand : operands) {
    const Shape& shape = named_shape(*operand);
    if (from_end <= shape.size() && is_open(shape[shape.size() - from_end])) return shape[shape.size() - from_end];
  }
  throw InternalError("an open dimension comes from no operand");
}

/// The name of an open dimension of a primitive's result, which has no `shape` attribute. `kOpen` if it has to be
/// measured.
std::int64_t inherited_name(const Node& node, std::size_t axis) {
  const Shape& first = named_shape(*node.operands.front());
  const std::size_t from_end = node.result()->type.shape.size() - axis;
  const auto own_axis = static_cast<std::size_t>(node.attributes.axis);
  if (is_elementwise(node.op)) return broadcast_name(node.operands, from_end);
  if (is_reduction(node.op)) return detail::without_axis(first, own_axis)[axis];
  if (changes_operand(node.op)) return first[axis];
  switch (node.op) {
    case Op::flip:
    case Op::concat:
    case Op::cumsum:
    case Op::argsort:
    case Op::cholesky:
      return first[axis];
    case Op::transpose:
      return first[static_cast<std::size_t>(node.attributes.axes[axis])];
    case Op::gather:
      return detail::with_axis_replaced(first, own_axis, named_shape(*node.operands[1]))[axis];
    case Op::gather_along:
    case Op::solve:
      return named_shape(*node.operands[1])[axis];
    case Op::matmul:
      return from_end > 2 ? broadcast_name(node.operands, from_end) : named_shape(*node.operands[2 - from_end])[axis];
    default:
      return kOpen;
  }
}

std::int64_t concatenated_name(Graph& graph, std::vector<Node*>& nodes, const Node& concat) {
  std::int64_t fixed = 0;
  std::vector<Value*> sizes;
  for (const Value* part : concat.operands) {
    const std::int64_t size = named_shape(*part)[static_cast<std::size_t>(concat.attributes.axis)];
    is_open(size) ? sizes.push_back(size_named(size)) : void(fixed += size);
  }
  Value* total = nodes.emplace_back(graph.make_constant(Array::scalar(fixed), concat.location))->result();
  for (Value* size : sizes) total = add_primitive(graph, nodes, Op::add, {total, size}, {}, concat.location);
  return name_of(total);
}

}  // namespace

bool has_open_type(const Node& node) {
  const auto open = [](const Value* value) { return is_open(value->type); };
  return std::ranges::any_of(node.operands, open) || std::ranges::any_of(node.results, open);
}

Value* add_primitive(Graph& graph, std::vector<Node*>& nodes, Op op, std::vector<Value*> operands,
                     Attributes attributes, Location location) {
  for (std::int64_t& dimension : attributes.shape) {
    if (is_name(dimension)) operands.push_back(size_named(std::exchange(dimension, kOpen)));
  }
  Node* node = graph.make_primitive(op, std::move(operands), attributes, location);
  Shape named = node->result()->type.shape;
  if (is_open(named)) {
    std::span<Value* const> sizes = std::span(node->operands).last(size_operands(attributes));
    for (std::size_t axis = 0; axis < named.size(); ++axis) {
      if (!is_open(named[axis])) continue;
      if (!sizes.empty()) {
        named[axis] = name_of(sizes.front());
        sizes = sizes.subspan(1);
      } else if (op == Op::concat && std::cmp_equal(axis, attributes.axis)) {
        named[axis] = concatenated_name(graph, nodes, *node);
      } else {
        named[axis] = inherited_name(*node, axis);
      }
    }
  }
  nodes.push_back(node);
  for (Value* result : node->results) {
    name_dimensions(graph, nodes, *result, result == node->result() ? named : result->type.shape, location);
  }
  return node->result();
}

void name_dimensions(Graph& graph, std::vector<Node*>& nodes, Value& value, Shape known, Location location) {
  if (!is_open(known)) return;
  for (std::size_t axis = 0; axis < known.size(); ++axis) {
    if (known[axis] != kOpen) continue;
    known[axis] = name_of(add_primitive(graph, nodes, Op::size, {&value}, {.axis = static_cast<int>(axis)}, location));
  }
  graph.set_named_shape(value, known);
}

Array evaluate_open(const Node& node, std::span<Array> operands, detail::Accelerator* accelerator) {
  Attributes attributes = node.attributes;
  const std::size_t count = operands.size() - size_operands(attributes);
  std::size_t next = count;
  for (std::int64_t& dimension : attributes.shape) {
    if (dimension == kOpen) dimension = *operands[next++].as<std::int64_t>();
    if (dimension < 0) throw Error("the graph is malformed: a size is negative");
  }
  std::vector<Type> types;
  types.reserve(count);
  for (const Array& operand : operands.first(count)) types.push_back(type_of(operand));
  const OpDef& primitive = definition(node.op);
  const Type result = primitive.infer(types, attributes);
  if (accelerator != nullptr) return accelerator->evaluate(node.op, operands.first(count), attributes, result);
  return primitive.evaluate(operands.first(count), attributes, result);
}

std::vector<Array> evaluate_several(Op op, std::span<Array> operands, const Attributes& attributes) {
  const OpDef& primitive = definition(op);
  std::vector<Type> types, results;
  for (Array& operand : operands) {
    operand = operand.on_host();
    types.push_back(type_of(operand));
  }
  while (results.size() < primitive.results) results.push_back(primitive.infer(types, attributes, results.size()));
  return primitive.evaluate_all(operands, attributes, results);
}

}  // namespace graph::ir
