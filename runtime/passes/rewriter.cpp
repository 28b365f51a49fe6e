#include "passes/rewriter.h"

#include <utility>

namespace graph::passes {
namespace {

/// A rule that walks down a long chain of nodes stops here, rather than at the end of the stack.
constexpr int kMaxNestedOffers = 32;

}  // namespace

Rewriter::Rewriter(ir::Graph& graph, Rule rule) : graph_(graph), rule_(std::move(rule)) {}

bool Rewriter::run(ir::Graph& graph, Rule rule) {
  Rewriter rewriter(graph, std::move(rule));
  rewriter.rewrite(graph.body);
  return !rewriter.replacements_.empty();
}

void Rewriter::rewrite(ir::Region& region) {
  for (ir::Node* node : std::exchange(region.nodes, {})) {
    replacements_.apply(*node);
    if (is_primitive(node->op) && node->results.size() == 1) {
      output_ = &region.nodes;
      location_ = node->location;
      if (ir::Value* value = offer(*node); value != node->result()) replacements_.add(node->result(), value);
    } else {
      region.nodes.push_back(node);
      for (ir::Region& nested : node->regions) rewrite(nested);
    }
  }
}

ir::Value* Rewriter::offer(ir::Node& node) {
  ++offers_in_progress_;
  ir::Value* replacement = offers_in_progress_ <= kMaxNestedOffers ? rule_(node, *this) : nullptr;
  --offers_in_progress_;
  return replacement != nullptr ? replacement : output_->emplace_back(&node)->result();
}

ir::Value* Rewriter::primitive(ir::Op op, std::vector<ir::Value*> operands, const ir::Attributes& attributes) {
  return offer(*graph_.make_primitive(op, std::move(operands), attributes, location_));
}

ir::Value* Rewriter::constant(ir::Array array) {
  return output_->emplace_back(graph_.make_constant(std::move(array), location_))->result();
}

ir::Value* Rewriter::broadcast(ir::Value* value, const Shape& shape) {
  return value->type.shape == shape ? value : primitive(ir::Op::broadcast, {value}, {.shape = shape});
}

ir::Value* Rewriter::reshape(ir::Value* value, const Shape& shape) {
  return value->type.shape == shape ? value : primitive(ir::Op::reshape, {value}, {.shape = shape});
}

}  // namespace graph::passes
