#include "primitives/batching.h"

#include <algorithm>

#include "primitives/collectives.h"

namespace graph::batching {
namespace {

using namespace ops;

std::vector<Operand> apply_to(Op op, std::vector<Operand> operands, const ir::Attributes& attributes) {
  if (definition(op).results > 1) return apply_several(op, operands, attributes);
  return {apply_all(op, operands, attributes)};
}

std::vector<Operand> all_batched(const BatchContext& context) {
  std::vector<Operand> operands;
  while (operands.size() < context.operands.size()) operands.push_back(context.batched(operands.size()));
  return operands;
}

std::vector<Operand> by_broadcasting(const BatchContext& context) {
  std::size_t item_rank = 0;
  for (std::size_t i = 0; i < context.operands.size(); ++i)
    item_rank = std::max(item_rank, context.item_shape(i).size());
  std::vector<Operand> operands = context.operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (context.is_batched[i]) operands[i] = context.aligned(i, item_rank);
  }
  return apply_to(context.op, operands, context.attributes);
}

}  // namespace

Dims BatchContext::item_shape(std::size_t position) const {
  const Dims whole = ops::shape(operands[position]);
  return is_batched[position] ? detail::without_axis(whole, 0) : whole;
}

Operand BatchContext::batched(std::size_t position) const {
  return is_batched[position] ? operands[position] : broadcast(operands[position], with_items(item_shape(position)));
}

Operand BatchContext::aligned(std::size_t position, std::size_t item_rank) const {
  Dims item = item_shape(position);
  while (item.size() < item_rank) item.insert(0, 1);
  return reshape(operands[position], with_items(item));
}

std::vector<Operand> batched_results(const BatchContext& context) {
  if (ir::is_collective(context.op)) return batched_collective(context);
  if (const auto rule = definition(context.op).batch) return rule(context);
  if (is_elementwise(context.op)) return by_broadcasting(context);
  if (is_reduction(context.op)) return along_next_axis(context);
  ir::fail_for_lack_of_entry("batching", context.op);
}

std::vector<Operand> over_leading_axes(const BatchContext& context) {
  return apply_to(context.op, all_batched(context), context.attributes);
}

std::vector<Operand> along_next_axis(const BatchContext& context) {
  ir::Attributes attributes = context.attributes;
  ++attributes.axis;
  return apply_to(context.op, all_batched(context), attributes);
}

std::vector<Operand> refuse_batching(const BatchContext& context) {
  raise(definition(context.op).name, " cannot be batched");
}

Operand move_axis(const Operand& x, std::size_t from, std::size_t to) {
  Shape axes;
  for (std::size_t axis = 0; axis < rank(x); ++axis) {
    if (axis != from) axes.push_back(static_cast<std::int64_t>(axis));
  }
  axes.insert(to, static_cast<std::int64_t>(from));
  return transpose(x, axes);
}

}  // namespace graph::batching
