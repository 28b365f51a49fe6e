#include <memory>

#include "graph/transforms.hpp"
#include "ir/copy.h"
#include "operands/splits.h"
#include "primitives/vjp.h"
#include "trace/transforms/aside.h"
#include "transforms/tape.h"

namespace graph::detail {
namespace {

/// Whether running the nodes again gives the same values, and asks nothing of the host.
bool can_be_replayed(const std::vector<ir::Node*>& nodes) {
  bool can = true;
  ir::for_each_node({{}, nodes}, [&](const ir::Node& node) {
    can = can && node.op != ir::Op::finish && (!ir::is_effect(node.op) || node.results.empty());
  });
  return can;
}

/// The nodes stay where they are, with their effects. The results pass through a call of a copy without those, whose
/// derivative runs that copy.
void replay_for_gradient(trace::Trace& trace, std::size_t first, const Leaves& results) {
  trace::Aside traced{{trace.region->nodes.begin() + static_cast<std::ptrdiff_t>(first), trace.region->nodes.end()},
                      {}};
  std::vector<Tensor*> leaves;
  for (Tensor* leaf : results.tensors) {
    const Contents value = ops::is_split(*leaf) ? Contents{} : read(*leaf, "checkpoint");
    if (value.staged == nullptr || !autodiff::can_have_cotangent(value.staged->type)) continue;
    leaves.push_back(leaf);
    traced.outputs.push_back(value.staged);
  }
  if (leaves.empty() || !can_be_replayed(traced.nodes)) return;
  std::vector<ir::Value*> operands;
  const ir::Callee callee{ir::copy_without_effects(*trace::graph_of(traced, operands, trace.location()))};
  for (const Tensor* leaf : leaves) operands.push_back(trace.alias(read(*leaf), /*stops_gradient=*/true).staged);
  const ir::Node& call = *trace::Trace::append(
      *trace.region, trace.graph->make_call(std::make_shared<ir::Callee>(callee), operands, trace.location()));
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    call.results[i]->dims = traced.outputs[i]->dims;
    *leaves[i] = make_tensor(with_traits({{}, call.results[i]}, traits_of(read(*leaves[i]))));
  }
}

}  // namespace

struct Checkpoint::State {
  autodiff::Tape* tape = autodiff::Tape::current();
  const ir::Region* region = recorder != nullptr ? trace::Trace::current().region : nullptr;
  std::size_t first = region != nullptr ? region->nodes.size() : 0;
};

Checkpoint::Checkpoint() : state_(new State) {
  if (state_->tape != nullptr) state_->tape->start_checkpoint();
}

Checkpoint::~Checkpoint() {
  if (state_->tape != nullptr) state_->tape->end_checkpoint();
  delete state_;
}

void Checkpoint::finish(const Leaves& results) {
  if (recorder != nullptr && state_->region == trace::Trace::current().region)
    replay_for_gradient(trace::Trace::current(), state_->first, results);
}

}  // namespace graph::detail
