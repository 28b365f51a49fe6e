#include "aot/state.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>
#include <cmath>

#include "aot/refusal.h"
#include "aot/stacks.h"
#include "backends/jit/slot.h"

namespace graphlift::aot {
namespace {

using namespace graph;
using ir::Node;
using ir::Value;

constexpr double kMostStateBytes = 64.0 * (1 << 30);
/// A size that only its dtype bounds is beyond this.
constexpr double kMostOpenElements = 1 << 30;

double most_elements(const Bounds& bounds, const Value* value) {
  double count = 1;
  for (const std::int64_t size : bounds.largest_shape(value)) count *= static_cast<double>(size);
  return count;
}

double most_bytes(const Bounds& bounds, const Value* value) {
  return most_elements(bounds, value) * static_cast<double>(dtype_size(value->type.dtype));
}

template <class Visit>
void for_each_value_in_slot(const plan::Plan& plan, const Visit& visit) {
  ir::for_each_node(plan.graph->body, [&](const Node& node) {
    std::vector<Value*> values = node.results;
    if (node.op == ir::Op::loop)
      values.insert(values.end(), node.regions[0].arguments.begin(), node.regions[0].arguments.end());
    for (const Value* value : values) {
      if (plan.in_slot(value) && plan.is_stored(value)) visit(node, value);
    }
  });
}

}  // namespace

Part StateLayout::add(double bytes) {
  if (static_cast<double>(bytes_) + bytes > kMostStateBytes)
    detail::raise("compile: the state would take over ", kMostStateBytes / (1 << 30), " GiB");
  const Part part{bytes_, static_cast<std::int64_t>(bytes)};
  bytes_ += static_cast<std::int64_t>(std::ceil(bytes / plan::kAlignment) * plan::kAlignment);
  return part;
}

std::vector<Part> StateLayout::add_slots(const plan::Plan& plan, const Bounds& bounds) {
  const auto slot_of = [&](std::size_t buffer) { return static_cast<unsigned>(plan.buffers[buffer].position); };
  llvm::IntEqClasses groups(static_cast<unsigned>(plan.slot_count));
  plan::for_each_step(plan.steps, [&](const plan::Step& step) {
    for (const plan::Copy& copy : step.copies) {
      if (plan.buffers[copy.to].storage == plan::Storage::slot) groups.join(slot_of(copy.from), slot_of(copy.to));
    }
  });
  groups.compress();
  std::vector<double> capacities(groups.getNumClasses());
  for_each_value_in_slot(plan, [&](const Node& /*node*/, const Value* value) {
    if (plan.buffers[plan[value].buffer].storage != plan::Storage::slot) return;
    double& capacity = capacities[groups[slot_of(plan[value].buffer)]];
    capacity = std::max(capacity, most_bytes(bounds, value));
  });
  std::vector<Part> parts;
  for (unsigned slot = 0; slot < plan.slot_count; ++slot) parts.push_back(add(capacities[groups[slot]]));
  return parts;
}

std::vector<Part> StateLayout::add_stacks(const ir::Graph& graph, const Bounds& bounds) {
  std::vector<double> entries(graph.stack_count);
  ir::for_each_node(graph.body, [&](const Node& node) {
    if (node.op != ir::Op::push) return;
    const double header = ir::is_open(node.operands[0]->type) ? sizeof(backends::jit::Slot) : 0;
    entries[node.stack] = std::max(entries[node.stack], header + most_bytes(bounds, node.operands[0]));
  });
  std::vector<Part> parts;
  for (const double depth : find_stack_depths(graph, bounds)) parts.push_back(add(depth * entries[parts.size()]));
  return parts;
}

void require_bounded_sizes(const plan::Plan& plan, const Bounds& bounds) {
  const Node* culprit = nullptr;
  // The op that makes the tensor grow says more than the loop that carries it.
  for_each_value_in_slot(plan, [&](const Node& node, const Value* value) {
    const bool says_more = culprit == nullptr || (!ir::is_primitive(culprit->op) && ir::is_primitive(node.op));
    if (says_more && most_elements(bounds, value) >= kMostOpenElements) culprit = &node;
  });
  if (culprit == nullptr) return;
  refuse(*plan.graph, culprit->location, ir::definition(culprit->op).name,
         " makes a list or a tensor whose size has no constant bound; write into a tensor of a fixed size instead");
}

}  // namespace graphlift::aot
