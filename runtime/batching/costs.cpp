#include "batching/costs.h"

#include <algorithm>
#include <functional>

#include "batching/counted_loop.h"
#include "core/shapes.h"
#include "plan/expression.h"

namespace graph::batching {
namespace {

using ir::Node;
using ir::Op;

constexpr double kTypicalTrips = 64;
constexpr std::int64_t kTypicalSize = 64;
/// From this many elements on, an op of one item is vector code already.
constexpr double kLongOp = 16, kLanesOfLongOp = 8;
constexpr double kIntegerOp = 0.4, kLibraryCall = 200, kGather = 3;
/// Lanes read and write memory where one item has registers, and some of them idle in a masked loop.
constexpr double kSlownessOfLanes = 1.25, kIdling = 1.5;

double count(const ir::Value* value) {
  return static_cast<double>(detail::with_open_as(value->type.shape, kTypicalSize).elements());
}

double elements_visited(const Node& node) {
  if (ir::changes_operand(node.op)) return count(node.operands[node.op == Op::update ? 1 : 2]);
  if (ir::is_reduction(node.op)) return count(node.operands.front());
  if (node.op != Op::matmul && node.op != Op::solve) return count(node.result());
  const std::int64_t depth = node.operands.front()->type.shape.back();
  return count(node.result()) * static_cast<double>(ir::is_open(depth) ? kTypicalSize : depth);
}

bool is_scalar_code(const Node& node) {
  const DType dtype = node.result()->type.dtype;
  const bool divides = node.op == Op::divide || node.op == Op::remainder;
  if (divides && !is_floating(dtype))
    return dtype_size(dtype) == 8 && (node.operands[1]->node == nullptr || node.operands[1]->node->op != Op::constant);
  return node.op == Op::libm || node.op == Op::remainder || !plan::kGeneratedOps.contains(node.op);
}

double instructions(const Node& node) {
  const bool is_integer_division = node.op == Op::remainder && !is_floating(node.result()->type.dtype);
  return elements_visited(node) * definition(is_integer_division ? Op::divide : node.op).cost;
}

double primitive_alone(const Node& node) {
  if (!plan::kGeneratedOps.contains(node.op)) return kLibraryCall + instructions(node);
  if (elements_visited(node) >= kLongOp && !is_scalar_code(node)) return instructions(node) / kLanesOfLongOp;
  const bool is_of_floats = !node.operands.empty() && is_floating(node.operands.front()->type.dtype);
  return instructions(node) * (is_of_floats ? 1 : kIntegerOp);
}

double trips_of(const Node& loop) {
  const CountedLoop counted(loop);
  const double most = counted.trips().value_or(kTypicalTrips);
  return counted.continuation().may_end ? std::min(most, kTypicalTrips) : most;
}

}  // namespace

double cycles_alone(std::span<Node* const> nodes) {
  double total = 0;
  for (const Node* node : nodes) {
    if (ir::is_primitive(node->op)) total += primitive_alone(*node);
    if (node->op == Op::read_memory) total += kIntegerOp;
    if (ir::uses_stack(node->op)) total += kGather;
    double inside = 0;
    for (const ir::Region& region : node->regions) inside = std::max(inside, cycles_alone(region.nodes));
    total += node->op == Op::loop ? trips_of(*node) * (inside + 1) : inside;
  }
  return total;
}

double cycles_in_lanes(std::span<Node* const> nodes, const Divergence& divergence, int vector_bytes) {
  const auto is_batched = [&](const ir::Value* value) { return divergence.is_batched(value); };
  const auto per_element = [&](const ir::Value* value) {
    return kSlownessOfLanes * static_cast<double>(std::max<std::size_t>(dtype_size(value->type.dtype), 4)) /
           vector_bytes;
  };
  double total = 0;
  for (const Node* node : nodes) {
    if (node->op == Op::read_memory && is_batched(node->result())) total += kGather;
    if (ir::is_primitive(node->op) && is_batched(node->result())) {
      const bool is_write = ir::changes_operand(node->op);
      const bool has_positions = is_write || node->op == Op::slice || node->op == Op::gather;
      if (has_positions && std::any_of(node->operands.begin() + 1, node->operands.end(), is_batched))
        total += kGather * elements_visited(*node);
      total += is_scalar_code(*node) ? primitive_alone(*node) : instructions(*node) * per_element(node->result());
    }
    // What a masked jump brings is blended with what others have brought.
    for (std::size_t i = 0; node->target != nullptr && divergence.is_masked(*node->target) && i < node->operands.size();
         ++i)
      total += count(node->operands[i]) * per_element(node->operands[i]);
    double inside = 0;
    for (const ir::Region& region : node->regions) inside += cycles_in_lanes(region.nodes, divergence, vector_bytes);
    total += node->op != Op::loop ? inside : trips_of(*node) * inside * (divergence.is_masked(*node) ? kIdling : 1);
  }
  return total;
}

}  // namespace graph::batching
