#include "trace/transforms/jacobian.h"

#include <algorithm>
#include <set>

#include "batching/batcher.h"
#include "batching/divergence.h"
#include "graph/error.hpp"
#include "ir/collective.h"
#include "transforms/reverse.h"
#include "transforms/tangents.h"

namespace graph::trace {
namespace {

using namespace ops;
using autodiff::Operands;

/// All the unit vectors in the type of `x`, along a first axis.
Operand basis_for(const Operand& x) {
  const Dim size = count(shape(x));
  const Operand identity = cast(map(Op::equal, diagonal_offsets(size, size), constant(0, i64)), dtype(x));
  return reshape(identity, detail::joined(Dims{size}, shape(x)));
}

/// The cotangents of `input` for each unit cotangent of `output`, as rows.
Operand rows_on_tape(autodiff::Tape& tape, const Operand& input, const Operand& output, bool records) {
  const std::int64_t size = count(shape(output)).fixed();
  const std::size_t end = tape.size();
  Operands rows;
  for (std::int64_t i = 0; i < size; ++i) {
    const Operand unit = reshape(cast(map(Op::equal, iota(size, i64), constant(i, i64)), dtype(output)), shape(output));
    rows.push_back(
        reshape(tape.gradients({output}, {unit}, {&input, 1}, records, end).front(), {1, count(shape(input))}));
  }
  return size == 1 ? rows.front() : apply_all(Op::concat, rows);
}

/// Eager code and graphs must choose alike, since the modes round differently. A tie goes to forward mode, which stores
/// nothing for a loop, unless a custom gradient would have to be transposed.
bool prefers_forward(const Operand& x, const Operand& y, bool has_custom_rule) {
  if (is_open(shape(x)) || is_open(shape(y)))
    return is_open(shape(y)) && !(has_custom_rule && count(shape(x)) == count(shape(y)));
  return count(shape(x)).fixed() + (has_custom_rule ? 1 : 0) <= count(shape(y)).fixed();
}

std::set<const ir::Node*> collectives_in(const autodiff::Nodes& nodes) {
  std::set<const ir::Node*> found;
  ir::for_each_node({{}, nodes}, [&](const ir::Node& node) {
    if (ir::is_collective(node.op)) found.insert(&node);
  });
  return found;
}

/// Has each collective but the function's own depend on the seed, since it must be batched on all ranks if on any.
void tie_to_seed(autodiff::Emitter& emitter, autodiff::Nodes& nodes, const std::set<const ir::Node*>& own,
                 ir::Value* seed) {
  ir::for_each_node({{}, nodes}, [&](ir::Node& node) {
    if (!ir::is_collective(node.op) || own.contains(&node)) return;
    emitter.into(emitter.before(node), [&] {
      const Operand sent = autodiff::staged(node.operands.front());
      const Operand unused = cast(reduce_all(Op::reduce_sum, autodiff::staged(seed)), dtype(sent));
      node.operands.front() = emitter.value_of(select(constant(true, boolean), sent, unused));
    });
  });
  emitter.insert_all(nodes);
}

}  // namespace

std::size_t position_after(const Trace& trace, const ir::Value* alias) {
  const std::vector<ir::Node*>& nodes = trace.region->nodes;
  const auto found = std::find(nodes.rbegin(), nodes.rend(), alias->node);
  if (found == nodes.rend()) throw InternalError("a differentiated function ended in another region");
  return static_cast<std::size_t>(nodes.rend() - found);
}

Contents jacobian_on_tape(autodiff::Tape& tape, const Contents& x, const Contents& y, bool records) {
  // Through collectives the two modes differ in meaning. Forward mode moves `x` on all ranks at once.
  if (!prefers_forward(x, y, tape.has_custom_rule_since(x)) && !tape.has_communicated_since(x))
    return rows_on_tape(tape, x, y, records);
  // The function has run, and must not run again. The gradient of a backward pass by its cotangent is a column.
  const Operand cotangent = tape.watch(filled_beside(y, 1, dtype(y), shape(y)));
  const Operand pulled = tape.gradients({y}, {cotangent}, {&x, 1}, true).front();
  return transpose(rows_on_tape(tape, cotangent, pulled, records), {1, 0});
}

Contents jacobian_in_graph(Trace& trace, const Contents& x, const Contents& y) {
  ir::Region& region = *trace.region;
  ir::Value *input = x.staged, *output = trace.value_in(region, y);
  const std::size_t start = position_after(trace, input);
  const autodiff::Nodes function(region.nodes.begin() + static_cast<std::ptrdiff_t>(start), region.nodes.end());
  const std::set<const ir::Node*> collectives = collectives_in(function);
  const bool has_custom_rule =
      std::ranges::any_of(function, [](const ir::Node* node) { return batching::has_custom_rule(*node); });
  const bool is_forward = prefers_forward(x, y, has_custom_rule) || !collectives.empty();
  const Operand& seeded = is_forward ? x : y;
  // In forward mode the seeds come before the function's nodes.
  if (is_forward) region.nodes.resize(start);
  ir::Value* seeds = trace.value_in(region, basis_for(seeded));
  ir::Value* seed = trace.alias(autodiff::zeros(named_type(seeded)), /*stops_gradient=*/true).staged;
  const std::size_t first = is_forward ? region.nodes.size() : start;
  if (is_forward) region.nodes.insert(region.nodes.end(), function.begin(), function.end());
  const std::vector<ir::Value*> found =
      is_forward
          ? autodiff::add_tangents(*trace.graph, region, first, {&input, 1}, {&seed, 1}, {&output, 1}, trace.location())
          : autodiff::append_backward_pass(*trace.graph, region, first, {&input, 1}, {&output, 1}, {&seed, 1},
                                           trace.location());

  autodiff::Nodes nodes(region.nodes.begin() + static_cast<std::ptrdiff_t>(first), region.nodes.end());
  region.nodes.resize(first);
  autodiff::Emitter emitter(*trace.graph, region.nodes, trace.location());
  if (!collectives.empty()) tie_to_seed(emitter, nodes, collectives, seed);
  const Dim passes = ir::dims_of(*seeds).front();
  ir::Value* all = batching::emit_batched(emitter, nodes, {passes, {seed}, {seeds}}, found).front();
  const Operand matrix = reshape({{}, all}, {passes, count(shape(is_forward ? y : x))});
  return is_forward ? transpose(matrix, {1, 0}) : matrix;
}

}  // namespace graph::trace
