#include "transforms/pullback.h"

#include <algorithm>
#include <utility>

#include "graph/error.hpp"
#include "ir/copy.h"
#include "passes/optimise.h"
#include "transforms/reverse.h"

namespace graph::autodiff {
namespace {

/// The checks held on the first run. Only other rounding can make one fail on the second.
class FailedChecks final : public backends::Host {
 public:
  bool perform(const ir::Node& node, std::span<const ir::Array> /*values*/) noexcept override {
    at = node.location;
    return false;
  }
  ir::Location at;
};

}  // namespace

Pullback::Pullback(const ir::Graph& graph, backends::Backend& backend)
    : graph_(ir::copy_without_effects(graph)), backend_(backend) {}

TapeMark Pullback::record(const std::shared_ptr<const Pullback>& pullback, Tape& tape, std::vector<Operand> inputs) {
  return tape.add_results(inputs, pullback->graph_->result_types.size(),
                          [pullback, inputs](std::vector<Operand> cotangents, const std::vector<bool>& wanted) {
                            return pullback->run(inputs, std::move(cotangents), wanted);
                          });
}

std::vector<Operand> Pullback::run(std::vector<Operand> inputs, std::vector<Operand> cotangents,
                                   const std::vector<bool>& wanted) const {
  for (std::size_t i = 0; i < cotangents.size(); ++i) {
    const ir::Type& type = graph_->result_types[i];
    if (can_have_cotangent(type))
      inputs.push_back(is_absent(cotangents[i]) ? zeros({type.dtype, detail::with_open_as(type.shape, 0)})
                                                : std::move(cotangents[i]));
  }
  std::vector<ir::Array> arrays;
  for (const Operand& input : inputs) arrays.push_back(input.array);
  std::vector<ir::Array> results(std::ranges::count(wanted, true));
  const Derivative& backward = derivative(wanted);
  backends::prepare_inputs(*backward.executable, arrays);
  if (FailedChecks failed; !backward.executable->run(arrays, results, failed)) {
    detail::raise(failed.at.file, ':', failed.at.line, ": grad: this check failed when ", graph_->name,
                  " ran again for its gradient");
  }

  Tape* outer = Tape::current();
  TapeMark mark = outer != nullptr ? record(backward.pullback, *outer, std::move(inputs)) : TapeMark{};
  std::vector<Operand> found;
  for (ir::Array& result : results) found.push_back({.array = std::move(result), .mark = {mark.tape, mark.entry++}});
  return found;
}

const Pullback::Derivative& Pullback::derivative(const std::vector<bool>& wanted) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = derivatives_.find(wanted); known != derivatives_.end()) return known->second;

  std::unique_ptr<ir::Graph> graph = ir::copy_without_effects(*graph_);
  ir::Region& body = graph->body;
  ir::Node* finish = body.nodes.back();
  body.nodes.pop_back();
  std::vector<ir::Value*> inputs, outputs, cotangents;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i]) inputs.push_back(body.arguments[i]);
  }
  for (ir::Value* result : finish->operands) {
    if (!can_have_cotangent(result->type)) continue;
    outputs.push_back(result);
    cotangents.push_back(graph->add_argument(body, result->type));
  }
  finish->operands = append_backward_pass(*graph, body, 0, inputs, outputs, cotangents, finish->location);
  body.nodes.push_back(finish);
  graph->result_types.clear();
  for (const ir::Value* input : inputs) graph->result_types.push_back(input->type);

  auto pullback = std::make_shared<const Pullback>(*graph, backend_);
  passes::optimise(*graph);
  return derivatives_.emplace(wanted, Derivative{std::move(pullback), backend_.compile(std::move(graph))})
      .first->second;
}

}  // namespace graph::autodiff
