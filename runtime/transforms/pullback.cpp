#include "transforms/pullback.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "batching/divergence.h"
#include "graph/error.hpp"
#include "ir/collective.h"
#include "ir/copy.h"
#include "passes/optimise.h"
#include "transforms/reverse.h"

namespace graph::autodiff {
namespace {

/// The host of a graph that runs again. The checks held on the first run, and the host calls came in this order, so
/// only other rounding can change either. The collectives after those belong to the way back, and really run.
class Replay final : public backends::Host {
 public:
  explicit Replay(const HostResults* results) {
    if (results != nullptr) rest_ = *results;
  }

  bool perform(const ir::Node& node, std::span<const ir::Array> values,
               std::span<ir::Array> results) noexcept override {
    at = node.location;
    if (ir::is_collective(node.op) && rest_.empty()) return communicate(node, values, results);
    const bool is_recorded = node.op == Op::host_call || ir::is_collective(node.op);
    if (!is_recorded) problem = node.op == Op::check ? "this check failed" : "this value was missing";
    if (!is_recorded || rest_.empty() || rest_.front().host_call != node.effect.host_call) return false;
    std::ranges::copy(rest_.front().arrays, results.begin());
    rest_ = rest_.subspan(1);
    return true;
  }
  bool is_complete() const { return rest_.empty(); }

  ir::Location at;
  const char* problem = "rounding changed how often this host_value is reached";
  HostResults communicated;
  std::exception_ptr failure;

 private:
  bool communicate(const ir::Node& node, std::span<const ir::Array> values, std::span<ir::Array> results) try {
    ir::perform_collective(node, values, results);
    communicated.push_back({node.effect.host_call, {results.begin(), results.end()}});
    return true;
  } catch (const std::exception&) {
    failure = std::current_exception();
    return false;
  }

  std::span<const HostResult> rest_;
};

}  // namespace

Pullback::Pullback(const ir::Graph& graph, backends::Backend& backend)
    : graph_(ir::copy_without_effects(graph)),
      backend_(backend),
      communicates_(ir::has_collective(graph.body)),
      has_custom_rule_(std::ranges::any_of(graph.body.nodes,
                                           [](const ir::Node* node) { return batching::has_custom_rule(*node); })) {}

TapeMark Pullback::record(const std::shared_ptr<const Pullback>& pullback, Tape& tape, std::vector<Operand> inputs,
                          std::shared_ptr<const HostResults> host_results) {
  if (pullback->has_custom_rule_) tape.note_custom_rule();
  return tape.add_results(
      inputs, pullback->graph_->result_types.size(),
      [pullback, inputs, replayed = std::move(host_results)](std::vector<Operand> cotangents,
                                                             const std::vector<bool>& wanted) {
        return pullback->run(inputs, std::move(cotangents), wanted, replayed);
      },
      pullback->communicates_);
}

std::vector<Operand> Pullback::run(std::vector<Operand> inputs, std::vector<Operand> cotangents,
                                   const std::vector<bool>& wanted,
                                   const std::shared_ptr<const HostResults>& host_results) const {
  // Only to a custom gradient are zeros not as good as none, and only that is worth another graph.
  const bool has_rule =
      std::ranges::any_of(graph_->body.nodes, [](const ir::Node* node) { return batching::has_custom_rule(*node); });
  std::vector<bool> unused;
  for (std::size_t i = 0; has_rule && i < cotangents.size(); ++i) unused.push_back(is_absent(cotangents[i]));
  for (std::size_t i = 0; i < graph_->result_types.size(); ++i) {
    const ir::Type& type = graph_->result_types[i];
    if (can_have_cotangent(type))
      inputs.push_back(is_absent(cotangents[i]) ? zeros({type.dtype, detail::with_open_as(type.shape, 0)})
                                                : std::move(cotangents[i]));
  }
  std::vector<ir::Array> arrays;
  for (const Operand& input : inputs) arrays.push_back(input.array);
  std::vector<ir::Array> results(std::ranges::count(wanted, true));
  const Derivative& backward = derivative(wanted, unused);
  backends::prepare_inputs(*backward.executable, arrays);
  Replay replay(host_results.get());
  if (!backward.executable->run(arrays, results, replay) || !replay.is_complete()) {
    if (replay.failure) std::rethrow_exception(replay.failure);
    detail::raise(replay.at.file, ':', replay.at.line, ": grad: ", replay.problem, " when ", graph_->name,
                  " ran again for its gradient");
  }

  Tape* outer = Tape::current();
  TapeMark mark;
  if (outer != nullptr) {
    auto all = std::make_shared<HostResults>(host_results ? *host_results : HostResults());
    all->insert(all->end(), replay.communicated.begin(), replay.communicated.end());
    mark = record(backward.pullback, *outer, std::move(inputs), std::move(all));
  }
  std::vector<Operand> found;
  for (ir::Array& result : results) found.push_back({.array = std::move(result), .mark = {mark.tape, mark.entry++}});
  return found;
}

const Pullback::Derivative& Pullback::derivative(const std::vector<bool>& wanted,
                                                 const std::vector<bool>& unused) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = derivatives_.find({wanted, unused}); known != derivatives_.end()) return known->second;

  std::unique_ptr<ir::Graph> graph = backward_graph(*graph_, wanted, unused);
  auto pullback = std::make_shared<const Pullback>(*graph, backend_);
  passes::optimise(*graph);
  return derivatives_
      .emplace(std::pair(wanted, unused), Derivative{std::move(pullback), backend_.compile(std::move(graph))})
      .first->second;
}

}  // namespace graph::autodiff
