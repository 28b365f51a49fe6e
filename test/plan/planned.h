#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "ir/verifier.h"
#include "plan/plan.h"
#include "support/graph_builder.h"

namespace graph::test {

using ir::Node;
using ir::Op;
using ir::Value;

/// A builder that ends in a plan.
class Planned : public GraphBuilder {
 public:
  const plan::Plan& plan_with(Values results, const plan::Options& options = {}) {
    std::unique_ptr<ir::Graph> graph = build(std::move(results));
    ir::verify(*graph);
    plan_ = plan::make_plan(std::move(graph), options);
    return plan_;
  }

  Value* total(Value* x) { return op(Op::reduce_sum, {op(Op::reshape, {x}, {.shape = {x->type.shape.elements()}})}); }
  Value* row(Value* matrix, Value* position) {
    return op(Op::slice, {matrix, position, index(0)}, {.shape = {1, matrix->type.shape[1]}});
  }
  Value* with_row(Value* matrix, Value* position, Value* row) {
    return op(Op::update, {matrix, row, position, index(0)});
  }

  /// The kernels that have loops, in order.
  std::vector<const plan::Step*> kernels() const {
    std::vector<const plan::Step*> found;
    plan::for_each_step(plan_.steps, [&](const plan::Step& step) {
      if (step.kind == plan::StepKind::kernel && !step.tiny) found.push_back(&step);
    });
    return found;
  }

  /// Of whole buffers, inside loops.
  std::size_t copies_in_loops() const {
    std::size_t count = 0;
    plan::for_each_step(plan_.steps, [&](const plan::Step& loop) {
      if (loop.kind != plan::StepKind::loop) return;
      plan::for_each_step(loop.regions[0], [&](const plan::Step& step) { count += step.copies.size(); });
    });
    return count;
  }

  plan::Placement placement(const Value* value) const { return plan_[value].placement; }
  const plan::Buffer& buffer(const Value* value) const { return plan_.buffers[plan_[value].buffer]; }
  bool share(const Value* a, const Value* b) const { return plan_[a].buffer == plan_[b].buffer; }
  std::string text() const { return plan::to_text(plan_); }

 private:
  plan::Plan plan_;
};

}  // namespace graph::test
