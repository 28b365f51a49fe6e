#include "passes/fold.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "ir/sizes.h"
#include "passes/patterns.h"
#include "passes/rewriter.h"

namespace graph::passes {
namespace {

using ir::Array;
using ir::Node;
using ir::Op;
using ir::Value;

/// Constants live as long as their graph, so both one fold's size and the total are bounded.
constexpr std::int64_t kMaxElements = std::int64_t{1} << 14;
constexpr std::int64_t kMaxTotalElements = std::int64_t{1} << 22;

bool is_uniform(const Array& array) {
  const std::size_t element = dtype_size(array.dtype());
  return array.size() > 0 && std::memcmp(array.data(), array.as<char>() + element, array.bytes() - element) == 0;
}

bool is_symbolic(const Node& node) {
  return node.op == Op::broadcast && defined_by(node.operands.front(), Op::constant) != nullptr;
}

bool is_known(const Value* value) {
  return value->node != nullptr && (value->node->op == Op::constant || is_symbolic(*value->node));
}

Array evaluate(const Node& node) {
  if (node.op == Op::constant) return node.constant;
  std::vector<Array> operands;
  operands.reserve(node.operands.size());
  for (const Value* operand : node.operands) operands.push_back(evaluate(*operand->node));
  return definition(node.op).evaluate(operands, node.attributes, node.result()->type);
}

/// The most elements in the result or an operand.
std::int64_t extent(const Node& node) {
  std::int64_t most = node.result()->type.shape.elements();
  for (const Value* operand : node.operands) most = std::max(most, operand->type.shape.elements());
  return most;
}

bool fold_primitives(ir::Graph& graph) {
  std::int64_t total = 0;
  return Rewriter::run(graph, [&](const Node& node, Rewriter& rewriter) -> Value* {
    if (ir::has_open_type(node)) return nullptr;
    const ir::Type& type = node.result()->type;
    if (type.shape.elements() == 0) return rewriter.constant(Array(type.dtype, type.shape));
    if (node.op == Op::broadcast || !std::ranges::all_of(node.operands, is_known)) return nullptr;
    const std::int64_t size = extent(node);
    if (size > 1 && (size > kMaxElements || total + size > kMaxTotalElements)) return nullptr;
    total += size;
    return rewriter.constant(evaluate(node));
  });
}

/// Drops checks that hold, turns a decided branch into a block, and a uniform constant into a `broadcast`.
bool fold_region(ir::Graph& graph, ir::Region& region) {
  bool changed = false;
  for (Node* node : std::exchange(region.nodes, {})) {
    const bool has_condition = node->op == Op::check || node->op == Op::branch;
    const std::optional<bool> holds = has_condition ? constant_scalar<bool>(node->operands.front()) : std::nullopt;
    if (node->op == Op::check && holds == true) {
      changed = true;
      continue;
    }
    if (node->op == Op::branch && holds.has_value()) {
      node->op = Op::block;
      node->operands.clear();
      node->regions.erase(node->regions.begin() + (*holds ? 1 : 0));
      changed = true;
    } else if (node->op == Op::constant && !node->constant.shape().empty() && is_uniform(node->constant)) {
      const Array array = std::exchange(node->constant, {});
      node->op = Op::broadcast;
      node->operands = {region.nodes.emplace_back(graph.make_constant(array.view({}), node->location))->result()};
      node->attributes.shape = array.shape();
      changed = true;
    }
    region.nodes.push_back(node);
    for (ir::Region& nested : node->regions) changed |= fold_region(graph, nested);
  }
  return changed;
}

}  // namespace

bool fold(ir::Graph& graph) {
  const bool changed = fold_primitives(graph);
  return fold_region(graph, graph.body) || changed;
}

}  // namespace graph::passes
