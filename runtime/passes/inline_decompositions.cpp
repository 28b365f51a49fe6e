#include "passes/inline_decompositions.h"

#include <utility>
#include <vector>

#include "ir/copy.h"
#include "operands/interceptor.h"
#include "operands/operand.h"
#include "passes/replacements.h"
#include "primitives/linalg/einsum.h"

namespace graph::passes {
namespace {

using ops::Operand;

class Inliner final : public ops::Interceptor {
 public:
  Inliner(ir::Graph& graph, bool is_for_einsums) : graph_(graph), is_for_einsums_(is_for_einsums) {}

  void visit(ir::Region& region) {
    for (ir::Node* node : std::exchange(region.nodes, {})) {
      replacements_.apply(*node);
      if (node->op == ir::Op::call && !is_for_einsums_) ir::inline_call(graph_, *node);
      if (is_for_einsums_ ? node->op != ops::einsum_op() : definition(node->op).decomposition == nullptr) {
        region.nodes.push_back(node);
        for (ir::Region& nested : node->regions) visit(nested);
        continue;
      }
      output_ = &region.nodes;
      location_ = node->location;
      std::vector<Operand> operands;
      for (ir::Value* operand : node->operands) operands.push_back({{}, operand});
      const ops::Interception inlining(this);
      replacements_.add(node->result(),
                        value_of(is_for_einsums_ ? spell_out(*node) : apply(node->op, operands, node->attributes)));
    }
  }

 private:
  Operand spell_out(const ir::Node& einsum) {
    const auto measured = [&](ir::Value* x) -> Operand {
      if (!ir::is_open(x->type)) return {{}, x};
      // The operand's own names may be stale, so new ones go to a cast that changes nothing.
      ir::Value* same =
          output_->emplace_back(graph_.make_primitive(ir::Op::cast, {x}, {.dtype = x->type.dtype}, location_))
              ->result();
      ir::name_dimensions(graph_, *output_, *same, same->type.shape, location_);
      return {{}, same};
    };
    const Operand left = measured(einsum.operands[0]), right = measured(einsum.operands[1]);
    return ops::einsum_by_matmul(ops::Equation::parsed(einsum.attributes.function), left, right);
  }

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
  bool is_for_einsums_;
  Replacements replacements_;
  std::vector<ir::Node*>* output_ = nullptr;
  ir::Location location_;
};

}  // namespace

void inline_decompositions(ir::Graph& graph) { Inliner(graph, /*is_for_einsums=*/false).visit(graph.body); }

void spell_out_einsums(ir::Graph& graph) { Inliner(graph, /*is_for_einsums=*/true).visit(graph.body); }

}  // namespace graph::passes
