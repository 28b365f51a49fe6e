#pragma once

#include <functional>
#include <vector>

#include "ir/graph.h"
#include "passes/replacements.h"

namespace graph::passes {

/// Offers each primitive, in order, to a rule. A rule returns null, or a value of the same type to use instead, which
/// it may build here. What it builds is offered too, so a rule takes one step and must lead to something simpler.
class Rewriter {
 public:
  using Rule = std::function<ir::Value*(const ir::Node&, Rewriter&)>;

  /// Returns whether the rule changed anything.
  static bool run(ir::Graph& graph, Rule rule);

  /// These go just before the node that is being offered, and share its source line.
  ir::Value* primitive(ir::Op op, std::vector<ir::Value*> operands, const ir::Attributes& attributes = {});
  ir::Value* constant(ir::Array array);
  /// These return `value` itself when it has that shape.
  ir::Value* broadcast(ir::Value* value, const Shape& shape);
  ir::Value* reshape(ir::Value* value, const Shape& shape);

 private:
  Rewriter(ir::Graph& graph, Rule rule);
  void rewrite(ir::Region& region);
  ir::Value* offer(ir::Node& node);

  ir::Graph& graph_;
  Rule rule_;
  Replacements replacements_;
  std::vector<ir::Node*>* output_ = nullptr;
  ir::Location location_;
  int offers_in_progress_ = 0;
};

}  // namespace graph::passes
