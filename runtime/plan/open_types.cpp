#include "plan/open_types.h"

#include <algorithm>

#include "ir/sizes.h"
#include "passes/remove_dead_code.h"
#include "plan/expression.h"

namespace graph::plan {

namespace {

using ir::Op;
using ir::Value;

bool has_dynamic_rows(const Value* value) {
  const Shape& shape = value->type.shape;
  if (!ir::is_open(shape)) return false;
  const Shape row = detail::without_axis(shape, 0);
  return !ir::is_open(row) && row.elements() > 0 && !is_nominal(row.elements());
}

bool has_fixed_row_size(const Value* value) {
  return ir::is_open(value->type) ? has_dynamic_rows(value) : elements(value) > 0 && !is_nominal(elements(value));
}

bool needs_library(const ir::Node& node) {
  const Op op = node.op;
  if (!kGeneratedOps.contains(op)) return true;
  if (op == Op::size || !ir::has_open_type(node)) return false;
  if (!std::ranges::all_of(node.operands, has_fixed_row_size) || !has_fixed_row_size(node.result())) return true;
  switch (op) {
    case Op::iota:
    case Op::broadcast:
    case Op::reshape:
    case Op::slice:
    case Op::update:
      return false;
    case Op::gather:
      return node.attributes.axis != 0;
    case Op::matmul:
      return node.result()->type.shape.size() != 2 || (has_dynamic_rows(node.operands[1]) && !sums_over_rows(node));
    default:
      return !ir::is_elementwise(op) && !ir::is_reduction(op);
  }
}

bool absorb_transpose(ir::Node& matmul) {
  const ir::Node* left = matmul.operands[0]->node;
  if (left == nullptr || left->op != Op::transpose || left->attributes.axes != Shape{1, 0}) return false;
  if (!has_dynamic_rows(left->operands[0]) || !has_dynamic_rows(matmul.operands[1]) ||
      !has_fixed_row_size(matmul.result()))
    return false;
  matmul.operands[0] = left->operands[0];
  matmul.attributes.axis = 1;
  return true;
}

void make_nominal(Plan& plan, const std::vector<Value*>& values) {
  for (Value* value : values) {
    if (!ir::is_open(value->type)) continue;
    plan[value].is_open = true;
    value->type.shape =
        has_dynamic_rows(value) ? detail::with_dimension(value->type.shape, 0, kNominalRows) : Shape{kNominalRows};
  }
}

}  // namespace

void settle_open_types(Plan& plan) {
  const ir::Region& body = plan.graph->body;
  bool has_absorbed = false;
  ir::for_each_node(body, [&](ir::Node& node) { has_absorbed |= node.op == Op::matmul && absorb_transpose(node); });
  if (has_absorbed) passes::remove_dead_code(*plan.graph);
  plan.values.resize(plan.graph->value_count());
  ir::for_each_node(body, [&](const ir::Node& node) {
    if (!ir::is_primitive(node.op)) return;
    plan[node.result()].is_called = needs_library(node);
    plan[node.result()].needs_checks = ir::has_open_type(node);
  });
  make_nominal(plan, body.arguments);
  make_nominal(plan, plan.exit.arguments);
  ir::for_each_node(body, [&](const ir::Node& node) {
    make_nominal(plan, node.results);
    for (const ir::Region& region : node.regions) make_nominal(plan, region.arguments);
  });
}

}  // namespace graph::plan
