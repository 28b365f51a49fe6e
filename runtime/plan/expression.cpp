#include "plan/expression.h"

#include <algorithm>

namespace graph::plan {
namespace {

using ir::Op;

/// Whether the node reads each element of an operand at the same row-major offset as it is working on.
bool keeps_offsets(const Plan& plan, const ir::Node& node, std::size_t operand) {
  if (takes_over_operand(plan, node)) return operand == 0;
  // A slot is given its new array before the step reads anything.
  if (plan.is_called(node) || plan.is_open(node.operands[operand])) return false;
  if (ir::is_reduction(node.op)) return true;
  const bool in_order = ir::is_elementwise(node.op) || node.op == Op::reshape || node.op == Op::broadcast;
  return in_order && elements(node.operands[operand]) == elements(node.result());
}

}  // namespace

bool takes_over_operand(const Plan& plan, const ir::Node& node) {
  if (node.op == Op::resize) return plan.is_open(node.operands[0]) && plan.is_open(node.result());
  return ir::changes_operand(node.op) && !(plan.is_called(node) && is_tiny(node.result()));
}

void Expression::add_node(const Plan& plan, const ir::Node& node, bool aligned) {
  nodes.push_back(&node);
  work += definition(node.op).cost;
  for (std::size_t operand = 0; operand < node.operands.size(); ++operand) {
    if (repeats_first_operand(node, operand)) continue;
    add_value(plan, node.operands[operand], aligned && keeps_offsets(plan, node, operand));
  }
}

void Expression::add_value(const Plan& plan, const ir::Value* value, bool aligned) {
  if (plan[value].placement == Placement::empty) return;
  if (!plan.is_fused(value)) {
    add_read({value, aligned});
  } else if (value->node->op != Op::constant) {
    add_node(plan, *value->node, aligned);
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
  if (step.kind != StepKind::kernel) return expression_of(plan, *step.node);
  Expression expression;
  for (const ir::Node* member : step.members) expression.add_node(plan, *member, true);
  return expression;
}

}  // namespace graph::plan
