#include "backends/cuda/executable.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>
#include <vector>

#include "backends/cuda/codegen/text.h"
#include "backends/cuda/driver/lifetime.h"
#include "backends/cuda/eager.h"
#include "backends/cuda/instance.h"
#include "backends/cuda/op_table.h"
#include "backends/cuda/specialise.h"
#include "backends/interpreter/interpreter.h"
#include "kernels/complex_functions.h"
#include "passes/optimise.h"

namespace graph::backends::gpu {
namespace {

constexpr const char* kSizeIsUnknown = "a size depends on values, or on the path or the trip";

std::vector<ir::Type> types_of(std::span<const Array> arrays) {
  std::vector<ir::Type> types;
  for (const Array& array : arrays) types.push_back(ir::type_of(array));
  return types;
}

std::unique_ptr<Executable> op_by_op(std::unique_ptr<ir::Graph> graph, std::string reason) {
  return interpreter::driving(eager_accelerator(), std::move(graph),
                              {std::string(name_of(Way::host)), std::move(reason)});
}

/// Of a graph without open sizes.
class FixedExecutable final : public Executable {
 public:
  FixedExecutable(std::unique_ptr<ir::Graph> graph, std::optional<Way> wanted, SharedPrograms* shared)
      : compiled_(std::move(graph), wanted, shared) {}

  bool run(std::span<Array> inputs, std::span<Array> results, Host& host) const override {
    if (host_has_taken_over())
      return op_by_op(specialised(*compiled_.plan.graph, types_of(inputs)), "")->run(inputs, results, host);
    const Current current;
    // After an exception its state is not known, so it is not kept.
    std::unique_ptr<Instance> instance = take_instance();
    const bool finished = instance->run(inputs, results, host);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(instance));
    return finished;
  }

  Device device() const override { return cuda; }
  Route route() const override { return compiled_.route; }

 private:
  std::unique_ptr<Instance> take_instance() const {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return std::make_unique<Instance>(compiled_);
    }
    std::unique_ptr<Instance> instance = std::move(idle_.back());
    idle_.pop_back();
    return instance;
  }

  Compiled compiled_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Instance>> idle_;
  Reclaimer reclaimer_{[this] {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
  }};
};

/// Of a graph with open sizes. Where the inputs' sizes decide the others, a call runs a plan for those.
class OpenExecutable final : public Executable {
 public:
  OpenExecutable(std::unique_ptr<ir::Graph> graph, std::optional<Way> wanted)
      : graph_(*graph), wanted_(wanted), general_(op_by_op(std::move(graph), kSizeIsUnknown)) {}

  bool run(std::span<Array> inputs, std::span<Array> results, Host& host) const override {
    return (host_has_taken_over() ? general_ : for_types(types_of(inputs)))->run(inputs, results, host);
  }

  Device device() const override { return cuda; }
  Route route() const override {
    const std::scoped_lock lock(mutex_);
    return (latest_.empty() ? general_ : latest_.front().second)->route();
  }

 private:
  static constexpr std::size_t kMostKept = 32;
  using Shared = std::shared_ptr<const Executable>;
  using Entry = std::pair<std::vector<ir::Type>, Shared>;

  Shared for_types(std::vector<ir::Type> types) const {
    const std::scoped_lock lock(mutex_);
    if (const auto known = std::ranges::find(latest_, types, &Entry::first); known != latest_.end()) {
      latest_.splice(latest_.begin(), latest_, known);
      return known->second;
    }
    Shared made = general_;
    if (std::unique_ptr<ir::Graph> fixed = specialised(graph_, types)) {
      passes::optimise(*fixed);
      const Current current;
      made = std::make_shared<FixedExecutable>(std::move(fixed), wanted_, &programs_);
    }
    if (latest_.size() == kMostKept) latest_.pop_back();
    return latest_.emplace_front(std::move(types), std::move(made)).second;
  }

  const ir::Graph& graph_;  ///< `general_` owns it.
  std::optional<Way> wanted_;
  Shared general_;
  mutable std::mutex mutex_;
  mutable SharedPrograms programs_;
  mutable std::list<Entry> latest_;
};

/// The CPU's code for a graph whose work is better left there.
class OnCpu final : public Executable {
 public:
  OnCpu(std::unique_ptr<ir::Graph> graph, std::string reason)
      : code_(default_backend().compile(std::move(graph))), reason_(std::move(reason)) {}

  bool run(std::span<Array> inputs, std::span<Array> results, Host& host) const override {
    return code_->run(inputs, results, host);
  }
  Route route() const override { return {"cpu", reason_}; }

 private:
  std::unique_ptr<Executable> code_;
  std::string reason_;
};

bool needs_cpu(const ir::Node& node) {
  if (!ir::is_primitive(node.op))
    return ir::accesses_memory(node.op) || (ir::is_effect(node.op) && !node.results.empty());
  const auto part = node.op == ir::Op::libm ? kernels::find_complex_part(node.attributes.function) : std::nullopt;
  return part ? part->function != "cmul" : !runs_on_gpu(node.op);
}

/// Why the host has to take part in the graph's work, if it has.
std::optional<std::string> obstacle_in(const ir::Graph& graph) {
  if (host_has_taken_over()) return "the GPU is gone";
  std::optional<std::string> reason;
  ir::for_each_node(graph.body, [&](const ir::Node& node) {
    if (!reason && needs_cpu(node))
      reason = text(ir::definition(node.op).name, " on line ", node.location.line, " runs on the host");
  });
  return reason;
}

bool is_large(const ir::Value* value) { return plan::is_open(value) || plan::elements(value) > Limits().elements; }

/// Whether no op is worth a launch: the inputs are small, and anything larger is only filled and indexed, as a local
/// vector or a list is.
bool has_only_small_work(const ir::Graph& graph) {
  using enum ir::Op;
  constexpr ir::OpSet kKeepElements{size, broadcast, reshape, resize, concat, slice, gather, update};
  bool is_small = std::ranges::none_of(graph.body.arguments, is_large);
  ir::for_each_node(graph.body, [&](const ir::Node& node) {
    if (!ir::is_primitive(node.op) || kKeepElements.contains(node.op)) return;
    is_small =
        is_small && std::ranges::none_of(node.operands, is_large) && std::ranges::none_of(node.results, is_large);
  });
  return is_small;
}

bool has_open_size(const ir::Graph& graph) {
  bool found = std::ranges::any_of(graph.body.arguments, plan::is_open);
  ir::for_each_node(graph.body,
                    [&](const ir::Node& node) { found = found || std::ranges::any_of(node.results, plan::is_open); });
  return found;
}

}  // namespace

std::unique_ptr<Executable> make_executable(std::unique_ptr<ir::Graph> graph) {
  const std::optional<Way> wanted = wanted_way();
  const std::optional<std::string> obstacle = obstacle_in(*graph);
  if (obstacle || has_open_size(*graph)) {
    if (has_only_small_work(*graph))
      return std::make_unique<OnCpu>(std::move(graph), obstacle.value_or(kSizeIsUnknown));
    if (obstacle) return op_by_op(std::move(graph), *obstacle);
    return std::make_unique<OpenExecutable>(std::move(graph), wanted);
  }
  const Current current;
  return std::make_unique<FixedExecutable>(std::move(graph), wanted, nullptr);
}

}  // namespace graph::backends::gpu
