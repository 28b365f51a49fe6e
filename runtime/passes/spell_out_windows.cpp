#include "passes/spell_out_windows.h"

#include <utility>
#include <vector>

#include "ir/sizes.h"
#include "operands/interceptor.h"
#include "passes/rewriter.h"
#include "primitives/nn/by_gathers.h"

namespace graph::passes {
namespace {

using ops::Operand;

class Speller final : public ops::Interceptor {
 public:
  explicit Speller(Rewriter& rewriter) : rewriter_(rewriter) {}

  ir::Value* spell_out(const ir::Node& node) {
    std::vector<Operand> operands;
    for (ir::Value* operand : node.operands) operands.push_back({{}, operand});
    const ops::Interception spelling(this);
    return value_of(ops::by_gathers(node.op, operands, node.attributes));
  }

 private:
  Operand apply(ir::Op op, std::span<Operand> operands, const ir::Attributes& attributes) override {
    std::vector<ir::Value*> values;
    for (const Operand& operand : operands) values.push_back(value_of(operand));
    return {{}, rewriter_.primitive(op, std::move(values), attributes)};
  }

  ir::Value* value_of(const Operand& x) { return x.staged != nullptr ? x.staged : rewriter_.constant(x.array); }

  Rewriter& rewriter_;
};

}  // namespace

void spell_out_windows(ir::Graph& graph) {
  Rewriter::run(graph, [](const ir::Node& node, Rewriter& rewriter) {
    return ops::moves_windows(node.op) && !ir::has_open_type(node) ? Speller(rewriter).spell_out(node) : nullptr;
  });
}

}  // namespace graph::passes
