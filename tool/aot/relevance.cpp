#include "aot/relevance.h"

#include <llvm/ADT/STLExtras.h>

#include "aot/interval.h"

namespace graphlift::aot {

using namespace graph;
using ir::Node;
using ir::Op;
using ir::Value;

Relevance::Relevance(const ir::Graph& graph)
    : values_(graph.value_count()),
      sources_(graph.value_count()),
      pushed_(graph.stack_count),
      popped_(graph.stack_count) {
  survey(graph.body);
  for (const auto [pushed, popped] : llvm::zip(pushed_, popped_)) {
    for (const Value* value : popped) sources_[value->id] = pushed;
  }
  while (!wanted_.empty()) {
    const Value* value = wanted_.back();
    wanted_.pop_back();
    if (!has(value)) llvm::append_range(wanted_, sources_[value->id]);
    values_[value->id] = true;
  }
  select_nodes(graph.body);
}

void Relevance::survey(const ir::Region& region) {
  const auto want_open = [&](const std::vector<Value*>& values) {
    for (const Value* value : values) {
      if (!ir::is_open(value->type)) continue;
      wanted_.push_back(value);
      for (const ir::Dim size : *value->dims) {
        if (size.is_open()) wanted_.push_back(size.name());
      }
    }
  };
  const auto pass_on = [&](const Node& node, const std::vector<Value*>& receivers) {
    for (const auto [from, to] : llvm::zip(node.operands, receivers)) sources_[to->id].push_back(from);
  };
  want_open(region.arguments);
  for (const Node* node : region.nodes) {
    want_open(node->results);
    if (node->op == Op::branch || node->op == Op::check) wanted_.push_back(node->operands[0]);
    if (has_interval_rule(*node)) llvm::append_range(sources_[node->result()->id], node->operands);
    if (node->op == Op::loop) pass_on(*node, node->regions[0].arguments);
    if (node->target != nullptr) pass_on(*node, ir::receivers(*node));
    if (node->op == Op::leave) left_.insert(entered_.at(node->target));
    if (node->op == Op::pop) popped_[node->stack].push_back(node->result());
    if (node->op == Op::push) pushed_[node->stack].push_back(node->operands[0]);
    if (node->op == Op::push && !popped_[node->stack].empty()) refilled_.insert(node->stack);
    for (const ir::Region& nested : node->regions) survey(*(entered_[node] = &nested));
  }
}

void Relevance::select_nodes(const ir::Region& region) {
  std::vector<const Node*> selected;
  for (const Node* node : region.nodes) {
    const bool only_computes = ir::is_primitive(node->op) || node->op == Op::constant || node->op == Op::pop;
    if (!only_computes || llvm::any_of(node->results, [&](const Value* result) { return has(result); }))
      selected.push_back(node);
    for (const ir::Region& nested : node->regions) select_nodes(nested);
  }
  nodes_[&region] = std::move(selected);
}

}  // namespace graphlift::aot
