#include "transforms/pullback.h"

#include <algorithm>
#include <utility>

#include "graph/error.hpp"
#include "ir/copy.h"
#include "passes/optimise.h"
#include "transforms/reverse.h"

namespace graph::autodiff {
namespace {

/// The checks held on the first run, so only other rounding can make one fail on the second. A host call is not
/// repeated.
class FailedChecks final : public backends::Host {
 public:
  bool perform(const ir::Node& node, std::span<const ir::Array> /*values*/,
               std::span<ir::Array> /*results*/) noexcept override {
    at = node.location;
    problem = node.op == Op::check ? "this check failed" : "the result of this host call was missing";
    return false;
  }
  ir::Location at;
  const char* problem = "";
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
    detail::raise(failed.at.file, ':', failed.at.line, ": grad: ", failed.problem, " when ", graph_->name,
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

  std::unique_ptr<ir::Graph> graph = backward_graph(*graph_, wanted);
  auto pullback = std::make_shared<const Pullback>(*graph, backend_);
  passes::optimise(*graph);
  return derivatives_.emplace(wanted, Derivative{std::move(pullback), backend_.compile(std::move(graph))})
      .first->second;
}

}  // namespace graph::autodiff
