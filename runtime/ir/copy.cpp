#include "ir/copy.h"

#include <unordered_map>
#include <vector>

#include "ir/sizes.h"

namespace graph::ir {
namespace {

class Copier {
 public:
  Copier(const Graph& from, Graph& to) : to_(to), values_(from.value_count()) {}

  void copy(const Region& from, Region& to) {
    for (const Value* argument : from.arguments) note(argument, to_.add_argument(to, argument->type));
    for (const Node* node : from.nodes) {
      if (!is_effect(node->op) || node->op == Op::check) to.nodes.push_back(copy(*node));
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
    if (from.op == Op::check) to->operands.resize(1);
    to->attributes = from.attributes;
    to->constant = from.constant;
    to->stack = from.stack;
    to->stops_gradient = from.stops_gradient;
    if (from.target != nullptr) to->target = labels_.at(from.target);
    if (has_regions(from.op)) labels_[&from] = to;
    for (std::size_t i = 0; i < from.regions.size(); ++i) copy(from.regions[i], to->regions[i]);
    for (const Value* result : from.results) note(result, to_.add_result(*to, result->type));
    return to;
  }

  Graph& to_;
  std::vector<Value*> values_;
  std::vector<std::pair<const Value*, Value*>> open_;
  std::unordered_map<const Node*, Node*> labels_;
};

}  // namespace

std::unique_ptr<Graph> copy_without_effects(const Graph& graph) {
  auto copy = std::make_unique<Graph>();
  copy->name = graph.name;
  copy->result_types = graph.result_types;
  copy->stack_count = graph.stack_count;
  Copier copier(graph, *copy);
  copier.copy(graph.body, copy->body);
  copier.copy_names();
  return copy;
}

}  // namespace graph::ir
