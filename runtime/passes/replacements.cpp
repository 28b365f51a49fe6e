#include "passes/replacements.h"

#include <utility>

namespace graph::passes {

void Replacements::add(const ir::Value* replaced, ir::Value* replacement) {
  if (replaced->id >= by_id_.size()) by_id_.resize(replaced->id + 1);
  by_id_[replaced->id] = replacement;
}

void Replacements::add_each(const std::vector<ir::Value*>& replaced, const std::vector<ir::Value*>& replacements) {
  for (std::size_t i = 0; i < replaced.size(); ++i) add(replaced[i], replacements[i]);
}

ir::Value* Replacements::resolve(ir::Value* value) {
  ir::Value* last = value;
  while (last->id < by_id_.size() && by_id_[last->id] != nullptr) last = by_id_[last->id];
  // Shortening the chain keeps a long one from being walked once for each use.
  while (value != last) value = std::exchange(by_id_[value->id], last);
  return last;
}

void Replacements::apply(ir::Node& node) {
  for (ir::Value*& operand : node.operands) operand = resolve(operand);
}

void Replacements::apply(ir::Graph& graph) {
  if (!empty()) for_each_node(graph.body, [&](ir::Node& node) { apply(node); });
}

}  // namespace graph::passes
