#include "ir/copy.h"

#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "ir/sizes.h"

namespace graph::ir {
namespace {

class Copier {
 public:
  /// With `whole`, checks keep their messages and no effect is left out.
  Copier(Graph& to, bool whole) : to_(to), whole_(whole) {}

  void copy(const Region& from, Region& to) {
    for (const Value* argument : from.arguments) note(argument, to_.add_argument(to, argument->type));
    copy_nodes(from.nodes, to.nodes);
  }

  void replace(const Value* from, Value* to) { values_[from] = to; }
  Value* copy_of(const Value* from) const { return values_.at(from); }
  void add_input(const Value* from) { note(from, to_.add_argument(to_.body, from->type)); }

  void copy_nodes(std::span<Node* const> from, std::vector<Node*>& to) {
    for (const Node* node : from) {
      const bool is_needed = !is_effect(node->op) || node->op == Op::check || !node->results.empty();
      if (whole_ || is_needed) to.push_back(copy(*node));
    }
  }

  /// Last, since a value may come before the nodes that measure it.
  void copy_names() {
    for (const auto& [from, to] : open_) {
      Dims dims = *from->dims;
      for (Dim& each : dims) {
        if (each.is_open()) each = Dim::named(copy_of(each.name())).at_most(each.bound());
      }
      to_.set_dims(*to, dims);
    }
  }

 private:
  void note(const Value* from, Value* to) {
    values_[from] = to;
    if (from->dims != nullptr) open_.emplace_back(from, to);
  }

  Node* copy(const Node& from) {
    Node* to = to_.make_node(from.op, {}, from.location);
    for (const Value* operand : from.operands) to->operands.push_back(copy_of(operand));
    if (whole_) to->effect = from.effect;
    to->effect.host_call = from.effect.host_call;
    if (!whole_ && from.op == Op::check) to->operands.resize(1);
    to->callee = from.callee;
    to->attributes = from.attributes;
    to->constant = from.constant;
    if (uses_stack(from.op)) {
      const auto [stack, is_new] = stacks_.try_emplace(from.stack, to_.stack_count);
      to_.stack_count += is_new ? 1 : 0;
      to->stack = stack->second;
    }
    to->stops_gradient = from.stops_gradient;
    if (from.target != nullptr) to->target = labels_.at(from.target);
    if (has_regions(from.op)) labels_[&from] = to;
    for (std::size_t i = 0; i < from.regions.size(); ++i) copy(from.regions[i], to->regions[i]);
    for (const Value* result : from.results) note(result, to_.add_result(*to, result->type));
    return to;
  }

  Graph& to_;
  bool whole_;
  std::unordered_map<std::size_t, std::size_t> stacks_;
  std::unordered_map<const Value*, Value*> values_;
  std::vector<std::pair<const Value*, Value*>> open_;
  std::unordered_map<const Node*, Node*> labels_;
};

}  // namespace

std::unique_ptr<Graph> copy_without_effects(const Graph& graph) {
  auto copy = std::make_unique<Graph>();
  copy->name = graph.name;
  copy->result_types = graph.result_types;
  Copier copier(*copy, /*whole=*/false);
  copier.copy(graph.body, copy->body);
  copier.copy_names();
  return copy;
}

std::vector<Value*> free_values(std::span<Node* const> nodes, std::span<Value* const> outputs) {
  const Region region{{}, {nodes.begin(), nodes.end()}};
  std::unordered_set<const Value*> known;
  std::vector<Value*> used, free;
  for_each_node(region, [&](const Node& node) {
    used.insert(used.end(), node.operands.begin(), node.operands.end());
    used.insert(used.end(), node.results.begin(), node.results.end());
    known.insert(node.results.begin(), node.results.end());
    for (const Region& nested : node.regions) {
      used.insert(used.end(), nested.arguments.begin(), nested.arguments.end());
      known.insert(nested.arguments.begin(), nested.arguments.end());
    }
  });
  used.insert(used.end(), outputs.begin(), outputs.end());
  for (Value* value : used) {
    if (known.insert(value).second) free.push_back(value);
    for (const Dim size : dims_of(*value)) {
      if (size.name() != nullptr && known.insert(size.name()).second) free.push_back(size.name());
    }
  }
  return free;
}

std::unique_ptr<Graph> extract(std::span<Node* const> nodes, std::span<Value* const> inputs,
                               std::span<Value* const> outputs, Location location) {
  auto graph = std::make_unique<Graph>();
  Copier copier(*graph, /*whole=*/true);
  for (const Value* input : inputs) copier.add_input(input);
  copier.copy_nodes(nodes, graph->body.nodes);
  copier.copy_names();
  Node* finish = graph->body.nodes.emplace_back(graph->make_node(Op::finish, {}, location));
  for (const Value* output : outputs) {
    finish->operands.push_back(copier.copy_of(output));
    graph->result_types.push_back(output->type);
  }
  return graph;
}

std::vector<Value*> append_copy(Graph& graph, std::vector<Node*>& nodes, const Graph& copied,
                                std::span<Value* const> inputs) {
  const Region& body = copied.body;
  Copier copier(graph, /*whole=*/true);
  for (std::size_t i = 0; i < body.arguments.size(); ++i) copier.replace(body.arguments[i], inputs[i]);
  copier.copy_nodes(std::span(body.nodes).first(body.nodes.size() - 1), nodes);
  copier.copy_names();
  std::vector<Value*> results;
  for (const Value* result : body.nodes.back()->operands) results.push_back(copier.copy_of(result));
  return results;
}

void inline_call(Graph& graph, Node& call) {
  const std::shared_ptr<const Callee> callee = std::exchange(call.callee, nullptr);
  const std::vector<Value*> operands = std::exchange(call.operands, {});
  call.op = Op::block;
  std::vector<Node*>& inside = call.regions.emplace_back().nodes;
  std::vector results(operands.begin() + std::ssize(callee->body->body.arguments), operands.end());
  if (results.empty()) results = append_copy(graph, inside, *callee->body, operands);
  inside.emplace_back(graph.make_node(Op::leave, std::move(results), call.location))->target = &call;
}

}  // namespace graph::ir
