#include "plan/expression.h"

#include <algorithm>

#include "plan/in_place.h"

namespace graph::plan {
namespace {

using ir::Op;

/// Whether the node reads each element of an operand at the same row-major offset as it is working on.
bool keeps_offsets(const Plan& plan, const ir::Node& node, std::size_t operand) {
  if (takes_over_operand(plan, node)) return operand == 0;
  if (plan.is_called(node)) return false;
  return ir::is_reduction(node.op) || keeps_elements(node, operand);
}

}  // namespace

bool keeps_elements(const ir::Node& node, std::size_t operand) {
  if (node.op == Op::reshape) return operand == 0;
  // Open dimensions that meet are equal, and are never repeated.
  const auto count = [](const ir::Value* value) { return detail::with_open_as(value->type.shape, 2).elements(); };
  const bool in_order = ir::is_elementwise(node.op) || node.op == Op::broadcast;
  return in_order && count(node.operands[operand]) == count(node.result());
}

bool has_empty_tensor(const ir::Node& primitive) {
  const auto is_void = [](const ir::Value* value) { return detail::has_no_elements(value->type.shape); };
  return std::ranges::any_of(primitive.operands, is_void) || is_void(primitive.result());
}

bool takes_over_operand(const Plan& plan, const ir::Node& node) {
  if (node.op == Op::resize) return is_open(node.operands[0]) && is_open(node.result());
  return ir::changes_operand(node.op) && !(plan.is_called(node) && is_tiny(node.result()));
}

void Expression::add_node(const Plan& plan, const ir::Node& node, bool aligned) {
  nodes.push_back(&node);
  work += widens(node) ? 0 : definition(node.op).cost;
  for (std::size_t operand = 0; operand < node.operands.size(); ++operand) {
    if (repeats_first_operand(node, operand)) continue;
    add_value(plan, node.operands[operand], aligned && keeps_offsets(plan, node, operand));
  }
  if (node.op == Op::update && plan.is_fused(node.operands[1])) {
    const auto target = std::ranges::find(reads, node.operands[0], &Read::value);
    if (target != reads.end() && !target->aligned) target->aligned = can_update_in_place(plan, node);
  }
  if (!plan[node.result()].needs_checks || plan.is_called(node)) return;
  for (const ir::Value* operand : node.operands) add_symbols(plan, operand);
  add_symbols(plan, node.result());
}

void Expression::add_value(const Plan& plan, const ir::Value* value, bool aligned) {
  if (plan[value].placement == Placement::empty) return;
  if (!plan.is_fused(value)) {
    add_read({value, aligned});
  } else if (value->node->op != Op::constant) {
    add_node(plan, *value->node, aligned);
  }
}

void Expression::add_symbols(const Plan& plan, const ir::Value* value) {
  for (const Size& size : plan[value].shape) {
    for (const Size::Product& product : size.products()) {
      for (const ir::Value* symbol : product.symbols) {
        if (std::ranges::find(symbols, symbol) != symbols.end()) continue;
        symbols.push_back(symbol);
        add_value(plan, symbol, false);
      }
    }
  }
}

void Expression::add_read(const Read& read) {
  const auto known = std::ranges::find(reads, read.value, &Read::value);
  if (known == reads.end()) {
    reads.push_back(read);
  } else {
    known->aligned = known->aligned && read.aligned;
  }
}

std::size_t Expression::widest_element() const {
  std::size_t widest = 1;
  for (const ir::Node* node : nodes) {
    // Neither the `i64` result of an `argmax` nor a start or an index sets the pace.
    const ir::Value* value = node->op == Op::iota || node->op == Op::cast ? node->result() : node->operands[0];
    widest = std::max(widest, dtype_size(value->type.dtype));
  }
  for (const Read& read : reads) {
    if (read.aligned) widest = std::max(widest, dtype_size(read.value->type.dtype));
  }
  return widest;
}

Expression expression_of(const Plan& plan, const ir::Node& node) {
  Expression expression;
  expression.add_node(plan, node, true);
  return expression;
}

Expression expression_of(const Plan& plan, const Step& step) {
  if (step.members.empty()) return expression_of(plan, *step.node);
  Expression expression;
  for (const ir::Node* member : step.members) expression.add_node(plan, *member, true);
  return expression;
}

}  // namespace graph::plan
