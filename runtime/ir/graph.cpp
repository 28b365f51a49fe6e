#include "ir/graph.h"

#include <utility>

namespace graph::ir {

Node* Graph::make_node(Op op, std::vector<Value*> operands, Location location) {
  Node& node = nodes_.emplace_back();
  node.op = op;
  node.operands = std::move(operands);
  node.location = location;
  if (has_regions(op)) node.regions.resize(op == Op::branch ? 2 : 1);
  return &node;
}

Node* Graph::make_primitive(Op op, std::vector<Value*> operands, const Attributes& attributes, Location location) {
  std::vector<Type> types;
  types.reserve(operands.size());
  for (const Value* operand : operands) types.push_back(operand->type);
  const OpDef& primitive = definition(op);
  Node* node = make_node(op, std::move(operands), location);
  node->attributes = attributes;
  for (std::size_t result = 0; result < primitive.results; ++result) {
    add_result(*node, primitive.infer(types, attributes, result));
  }
  return node;
}

Node* Graph::make_call(std::shared_ptr<const Callee> callee, std::vector<Value*> operands, Location location) {
  Node* node = make_node(Op::call, std::move(operands), location);
  for (const Type& type : callee->body->result_types) add_result(*node, type);
  node->callee = std::move(callee);
  return node;
}

Node* Graph::make_constant(Array constant, Location location) {
  Node* node = make_node(Op::constant, {}, location);
  add_result(*node, type_of(constant));
  node->constant = std::move(constant);
  return node;
}

Value* Graph::add_result(Node& node, const Type& type) { return node.results.emplace_back(make_value(type, &node)); }

Value* Graph::add_argument(Region& region, const Type& type) {
  return region.arguments.emplace_back(make_value(type, nullptr));
}

Value* Graph::make_value(const Type& type, Node* node) {
  values_.push_back({type, node, values_.size()});
  return &values_.back();
}

std::size_t count_nodes(const Region& region) {
  std::size_t count = 0;
  for_each_node(region, [&](const Node&) { ++count; });
  return count;
}

}  // namespace graph::ir
