#include "ir/copy.h"

#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/sizes.h"

namespace graph::ir {
namespace {

class Copier {
 public:
  /// With `whole`, checks keep their messages and no effect is left out.
  Copier(const Graph& from, Graph& to, bool whole)
      : to_(to), whole_(whole), first_stack_(to.stack_count), values_(from.value_count()) {
    to.stack_count += from.stack_count;
  }

  void copy(const Region& from, Region& to) {
    for (const Value* argument : from.arguments) note(argument, to_.add_argument(to, argument->type));
    copy_nodes(from, to);
  }

  void replace(const Value* from, Value* to) { values_[from->id] = to; }

  void copy_nodes(const Region& from, Region& to) {
    for (const Node* node : from.nodes) {
      const bool is_needed = !is_effect(node->op) || node->op == Op::check || !node->results.empty();
      if (whole_ || is_needed) to.nodes.push_back(copy(*node));
    }
  }

  /// Last, since a value may come before the nodes that measure it.
  void copy_names() {
    for (const auto& [from, to] : open_) {
      Dims dims = *from->dims;
      for (Dim& each : dims) {
        if (each.is_open()) each = Dim::named(values_[each.name()->id]).at_most(each.bound());
      }
      to_.set_dims(*to, dims);
    }
  }

 private:
  void note(const Value* from, Value* to) {
    values_[from->id] = to;
    if (from->dims != nullptr) open_.emplace_back(from, to);
  }

  Node* copy(const Node& from) {
    Node* to = to_.make_node(from.op, {}, from.location);
    for (const Value* operand : from.operands) to->operands.push_back(values_[operand->id]);
    if (whole_) to->effect = from.effect;
    to->effect.host_call = from.effect.host_call;
    if (!whole_ && from.op == Op::check) to->operands.resize(1);
    to->callee = from.callee;
    to->attributes = from.attributes;
    to->constant = from.constant;
    to->stack = uses_stack(from.op) ? first_stack_ + from.stack : 0;
    to->stops_gradient = from.stops_gradient;
    if (from.target != nullptr) to->target = labels_.at(from.target);
    if (has_regions(from.op)) labels_[&from] = to;
    for (std::size_t i = 0; i < from.regions.size(); ++i) copy(from.regions[i], to->regions[i]);
    for (const Value* result : from.results) note(result, to_.add_result(*to, result->type));
    return to;
  }

  Graph& to_;
  bool whole_;
  std::size_t first_stack_;
  std::vector<Value*> values_;
  std::vector<std::pair<const Value*, Value*>> open_;
  std::unordered_map<const Node*, Node*> labels_;
};

}  // namespace

std::unique_ptr<Graph> copy_without_effects(const Graph& graph) {
  auto copy = std::make_unique<Graph>();
  copy->name = graph.name;
  copy->result_types = graph.result_types;
  Copier copier(graph, *copy, /*whole=*/false);
  copier.copy(graph.body, copy->body);
  copier.copy_names();
  return copy;
}

void inline_call(Graph& graph, Node& call) {
  const std::shared_ptr<const Callee> callee = std::exchange(call.callee, nullptr);
  const Region& body = callee->body->body;
  Copier copier(*callee->body, graph, /*whole=*/true);
  for (std::size_t i = 0; i < call.operands.size(); ++i) copier.replace(body.arguments[i], call.operands[i]);
  call.op = Op::block;
  call.operands.clear();
  Region& inside = call.regions.emplace_back();
  copier.copy_nodes(body, inside);
  copier.copy_names();
  inside.nodes.back()->op = Op::leave;
  inside.nodes.back()->target = &call;
}

}  // namespace graph::ir
