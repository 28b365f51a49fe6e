#include "backends/jit/codegen/packed_values.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>

namespace graph::backends::jit {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// A narrower vector gains less than a loop over such rows does from running ahead in lanes.
constexpr std::size_t kLeastBytes = 32;

bool fills_vectors(const Value* value) {
  return plan::is_tiny(value) && (value->type.dtype == f32 || value->type.dtype == f64) &&
         plan::bytes(value) >= kLeastBytes && std::has_single_bit(plan::bytes(value));
}

bool is_packed(const Node& node, const PackedValues& packed) {
  const Value* result = node.result();
  if (node.op == Op::slice)
    return !plan::is_tiny(node.operands[0]) && result->type.shape.back() == plan::elements(result);
  if (node.op != Op::reshape && !ir::is_elementwise(node.op)) return false;
  const auto suits = [&](const Value* operand) {
    return packed.contains(operand) || (plan::is_tiny(operand) && plan::elements(operand) == 1) ||
           operand->node == nullptr || operand->node->op == Op::constant;
  };
  return std::ranges::any_of(node.operands, [&](const Value* each) { return packed.contains(each); }) &&
         std::ranges::all_of(node.operands, suits);
}

}  // namespace

PackedValues find_packed_values(const plan::Plan& plan) {
  PackedValues packed;
  ir::for_each_node(plan.graph->body, [&](const Node& node) {
    if (ir::is_primitive(node.op)) {
      if (fills_vectors(node.result()) && is_packed(node, packed)) packed.insert(node.result());
      return;
    }
    if (node.op != Op::loop && node.op != Op::leave) return;
    const std::vector<Value*>& receivers = node.op == Op::loop ? node.regions[0].arguments : ir::receivers(node);
    for (const auto [from, to] : llvm::zip(node.operands, receivers)) {
      if (packed.contains(from)) packed.insert(to);
    }
  });
  return packed;
}

}  // namespace graph::backends::jit
