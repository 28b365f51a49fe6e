#include "passes/inline_decompositions.h"

#include <utility>
#include <vector>

#include "ir/copy.h"
#include "operands/interceptor.h"
#include "operands/operand.h"
#include "passes/replacements.h"

namespace graph::passes {
namespace {

using ops::Operand;

class Inliner final : public ops::Interceptor {
 public:
  explicit Inliner(ir::Graph& graph) : graph_(graph) {}

  void visit(ir::Region& region) {
    for (ir::Node* node : std::exchange(region.nodes, {})) {
      replacements_.apply(*node);
      if (node->op == ir::Op::call) ir::inline_call(graph_, *node);
      if (definition(node->op).decomposition == nullptr) {
        region.nodes.push_back(node);
        for (ir::Region& nested : node->regions) visit(nested);
        continue;
      }
      output_ = &region.nodes;
      location_ = node->location;
      std::vector<Operand> operands;
      for (ir::Value* operand : node->operands) operands.push_back({{}, operand});
      const ops::Interception inlining(this);
      replacements_.add(node->result(), value_of(apply(node->op, operands, node->attributes)));
    }
  }

 private:
  Operand apply(ir::Op op, std::span<Operand> operands, const ir::Attributes& attributes) override {
    if (const auto decomposition = definition(op).decomposition) return decomposition(operands);
    std::vector<ir::Value*> values;
    for (const Operand& operand : operands) values.push_back(value_of(operand));
    return {{}, ir::add_primitive(graph_, *output_, op, std::move(values), attributes, location_)};
  }
  std::vector<Operand> apply_several(ir::Op op, std::span<Operand> operands,
                                     const ir::Attributes& attributes) override {
    return ops::results_beside(apply(op, operands, attributes));
  }

  ir::Value* value_of(const Operand& x) {
    return x.staged != nullptr ? x.staged : output_->emplace_back(graph_.make_constant(x.array, location_))->result();
  }

  ir::Graph& graph_;
  Replacements replacements_;
  std::vector<ir::Node*>* output_ = nullptr;
  ir::Location location_;
};

}  // namespace

void inline_decompositions(ir::Graph& graph) { Inliner(graph).visit(graph.body); }

}  // namespace graph::passes
