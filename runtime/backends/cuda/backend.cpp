#include "backends/backend.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "backends/cuda/codegen/text.h"
#include "backends/cuda/eager.h"
#include "backends/cuda/instance.h"
#include "backends/cuda/op_table.h"
#include "backends/interpreter/interpreter.h"
#include "passes/inline_decompositions.h"
#include "passes/spell_out_windows.h"

namespace graph::backends::gpu {
namespace {

class DeviceExecutable final : public Executable {
 public:
  DeviceExecutable(std::unique_ptr<ir::Graph> graph, std::optional<Way> wanted) : compiled_(std::move(graph), wanted) {}

  bool run(std::span<Array> inputs, std::span<Array> results, Host& host) const override {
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

/// Why the host has to drive the graph op by op, if it has.
std::optional<std::string> obstacle_in(const ir::Graph& graph) {
  const auto has_open = [](const std::vector<ir::Value*>& values) {
    return std::ranges::any_of(values, [](const ir::Value* value) { return ir::is_open(value->type); });
  };
  if (has_open(graph.body.arguments)) return "an input has a size that only a run knows";
  std::optional<std::string> reason;
  ir::for_each_node(graph.body, [&](const ir::Node& node) {
    if (!reason && has_open(node.results))
      reason = text("a size on line ", node.location.line, " that only a run knows");
    const bool needs_host =
        ir::is_primitive(node.op) ? !runs_on_gpu(node.op) : ir::is_effect(node.op) && !node.results.empty();
    if (!reason && needs_host) {
      reason = text(ir::definition(node.op).name, " on line ", node.location.line, " runs on the host");
    }
  });
  return reason;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend() { the_gpu(); }

  std::string_view name() const override { return "cuda"; }
  detail::Accelerator* accelerator() override { return &eager_accelerator(); }

  std::unique_ptr<Executable> compile(std::unique_ptr<ir::Graph> graph) override {
    const std::optional<Way> wanted = wanted_way();
    passes::spell_out_einsums(*graph);
    passes::spell_out_windows(*graph);
    if (const std::optional<std::string> reason = obstacle_in(*graph)) {
      return interpreter::driving(eager_accelerator(), std::move(graph), {std::string(name_of(Way::host)), *reason});
    }
    const Current current;
    return std::make_unique<DeviceExecutable>(std::move(graph), wanted);
  }
};

}  // namespace
}  // namespace graph::backends::gpu

/// The module's one export. It throws `Error` when there is no GPU to use.
extern "C" [[gnu::visibility("default")]] graph::backends::Backend* graphlift_backend() {
  static auto* const kBackend = new graph::backends::gpu::CudaBackend;
  return kBackend;
}
