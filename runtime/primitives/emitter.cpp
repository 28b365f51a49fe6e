#include "primitives/emitter.h"

#include <utility>

#include "ir/collective.h"

namespace graph::autodiff {

Operand Emitter::apply(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  std::vector<ir::Value*> values;
  for (const Operand& operand : operands) values.push_back(value_of(operand));
  return staged(ir::add_primitive(graph, *out, op, std::move(values), attributes, location));
}

std::vector<Operand> Emitter::apply_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  if (!ir::is_collective(op)) return ops::results_beside(apply(op, operands, attributes));
  std::vector<ir::Value*> values;
  for (const Operand& operand : operands) values.push_back(value_of(operand));
  return ops::results_beside(staged(ir::add_collective(graph, *out, values, attributes, location).result()));
}

ir::Value* Emitter::value_of(const Operand& x) {
  return x.staged != nullptr ? x.staged : out->emplace_back(graph.make_constant(x.array, location))->result();
}

ir::Node& Emitter::add(Op op, std::vector<ir::Value*> operands) {
  return *out->emplace_back(graph.make_node(op, std::move(operands), location));
}

void Emitter::jump(Op op, ir::Node& target, std::vector<ir::Value*> operands) {
  add(op, std::move(operands)).target = &target;
}

Operand Emitter::choose(const Operand& condition, const Operand& if_true, const std::function<Operand()>& if_false) {
  ir::Value* first = value_of(if_true);
  ir::Node& branch = add(Op::branch, {value_of(condition)});
  into(branch.regions[0].nodes, [&] { jump(Op::leave, branch, {first}); });
  into(branch.regions[1].nodes, [&] { jump(Op::leave, branch, {value_of(if_false())}); });
  ir::Value* chosen = graph.add_result(branch, first->type);
  chosen->dims = first->dims;
  return staged(chosen);
}

ir::Value* Emitter::pop(std::size_t stack, const ir::Type& type) {
  ir::Node& node = add(Op::pop);
  node.stack = stack;
  return named(graph.add_result(node, type));
}

ir::Value* Emitter::named(ir::Value* value) {
  if (value->dims == nullptr) ir::name_dimensions(graph, *out, *value, value->type.shape, location);
  return value;
}

ir::Value* Emitter::zero_cotangent(const ir::Type& type) {
  Dims shape = type.shape;
  for (Dim& size : shape) {
    if (size.is_open()) size = Dim::named(value_of(ops::constant(0, i64)));
  }
  return value_of(zeros({type.dtype, shape}));
}

void Emitter::insert_all(Nodes& nodes, std::size_t first) {
  const Nodes old(nodes.begin() + static_cast<std::ptrdiff_t>(first), nodes.end());
  nodes.resize(first);
  const auto append = [&](const auto& insertions, const ir::Node* node) {
    const auto found = insertions.find(node);
    if (found != insertions.end()) nodes.insert(nodes.end(), found->second.begin(), found->second.end());
  };
  for (ir::Node* node : old) {
    append(before_, node);
    nodes.push_back(node);
    append(after_, node);
    for (ir::Region& region : node->regions) insert_all(region.nodes);
  }
}

}  // namespace graph::autodiff
