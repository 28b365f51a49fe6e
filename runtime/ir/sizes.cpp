#include "ir/sizes.h"

#include <utility>

#include "core/block_allocator.h"
#include "graph/error.hpp"

namespace graph::ir {

namespace {

Dim sum_of(Graph& graph, std::vector<Node*>& nodes, Dim a, Dim b, Location location) {
  if (!a.is_open() && !b.is_open()) return a.fixed() + b.fixed();
  std::vector operands{value_of(graph, nodes, a, location), value_of(graph, nodes, b, location)};
  const Dim sum = Dim::named(add_primitive(graph, nodes, Op::add, std::move(operands), {}, location));
  return a.bound() && b.bound() ? sum.at_most(*a.bound() + *b.bound()) : sum;
}

}  // namespace

bool has_open_type(const Node& node) {
  const auto open = [](const Value* value) { return is_open(value->type); };
  return std::ranges::any_of(node.operands, open) || std::ranges::any_of(node.results, open);
}

Value* value_of(Graph& graph, std::vector<Node*>& nodes, Dim size, Location location) {
  if (size.is_open()) return size.name();
  return nodes.emplace_back(graph.make_constant(Array::scalar(size.fixed()), location))->result();
}

Value* add_primitive(Graph& graph, std::vector<Node*>& nodes, Op op, std::vector<Value*> operands,
                     const Attributes& attributes, Location location) {
  Node* node = graph.make_primitive(op, std::move(operands), attributes, location);
  append_and_name(graph, nodes, *node);
  return node->result();
}

std::vector<SizeAssumption> append_and_name(Graph& graph, std::vector<Node*>& nodes, Node& primitive) {
  if (!has_open_type(primitive)) {
    nodes.push_back(&primitive);
    return {};
  }
  SizeUse use{.attributes = primitive.attributes, .shape = primitive.attributes.shape};
  use.sum = [&](Dim a, Dim b) { return sum_of(graph, nodes, a, b, primitive.location); };
  auto operand = primitive.operands.begin();
  while (use.operands.size() < primitive.operands.size() - size_operands(primitive.attributes)) {
    use.operands.push_back(dims_of(**operand++));
  }
  for (Dim& dimension : use.shape) {
    if (dimension.is_open()) dimension = Dim::named(*operand++);
  }
  std::vector<Dims> known;
  const auto rule = definition(primitive.op).size_rule;
  for (; use.result < primitive.results.size(); ++use.result) {
    known.push_back(rule != nullptr ? rule(use) : Dims(primitive.results[use.result]->type.shape));
  }
  nodes.push_back(&primitive);
  for (std::size_t i = 0; i < known.size(); ++i) {
    name_dimensions(graph, nodes, *primitive.results[i], known[i], primitive.location);
  }
  return std::move(use.assumptions);
}

void name_dimensions(Graph& graph, std::vector<Node*>& nodes, Value& value, Dims known, Location location) {
  if (!is_open(known)) return;
  for (std::size_t axis = 0; axis < known.size(); ++axis) {
    if (known[axis] != kOpen) continue;
    const Attributes along{.axis = static_cast<int>(axis)};
    known[axis] = Dim::named(nodes.emplace_back(graph.make_primitive(Op::size, {&value}, along, location))->result());
  }
  graph.set_dims(value, known);
}

Array evaluate_open(const Node& node, std::span<Array> operands, detail::Accelerator* accelerator) {
  Attributes attributes = node.attributes;
  const std::size_t count = operands.size() - size_operands(attributes);
  std::size_t next = count;
  for (std::int64_t& dimension : attributes.shape) {
    if (dimension == kOpen) dimension = *operands[next++].as<std::int64_t>();
    if (dimension < 0) throw Error("the graph is malformed: a size is negative");
  }
  detail::BlockVector<Type> types;
  types.reserve(count);
  for (const Array& operand : operands.first(count)) types.push_back(type_of(operand));
  const OpDef& primitive = definition(node.op);
  const Type result = primitive.infer(types, attributes);
  if (accelerator != nullptr) return accelerator->evaluate(node.op, operands.first(count), attributes, result);
  return primitive.evaluate(operands.first(count), attributes, result);
}

std::vector<Array> evaluate_several(Op op, std::span<Array> operands, const Attributes& attributes) {
  const OpDef& primitive = definition(op);
  detail::BlockVector<Type> types, results;
  for (Array& operand : operands) {
    operand = operand.on_host();
    types.push_back(type_of(operand));
  }
  while (results.size() < primitive.results) results.push_back(primitive.infer(types, attributes, results.size()));
  return primitive.evaluate_all(operands, attributes, results);
}

}  // namespace graph::ir
