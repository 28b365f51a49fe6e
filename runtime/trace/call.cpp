// Running a traced call: inputs from the caller's objects, effects on the host, results and writes back.
#include <atomic>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/error.hpp"
#include "graph/function.hpp"
#include "graph/staging/dispatch.hpp"
#include "tensor/raise.h"
#include "tensor/recorder.h"
#include "trace/cache.h"
#include "trace/layout.h"

namespace graph {
namespace {

using detail::Array;

std::atomic<bool>& eager_mode() {
  static std::atomic<bool> eager = [] {
    const char* setting = std::getenv("GRAPH_EAGER");
    const std::string_view value = setting != nullptr ? setting : "";
    if (!value.empty() && value != "0" && value != "1") detail::raise("GRAPH_EAGER must be 0 or 1, not '", value, "'");
    return value == "1";
  }();
  return eager;
}

class Effects final : public backends::Host {
 public:
  explicit Effects(std::span<const trace::Leaf> leaves) : leaves_(leaves) {}

  bool perform(const ir::Node& node, std::span<const Array> values) noexcept override {
    const ir::Effect& effect = node.effect;
    try {
      const auto stored = values.last(effect.destinations.size());
      for (std::size_t i = 0; i < stored.size(); ++i) write(effect.destinations[i], stored[i]);
      if (node.op == ir::Op::print) std::cout << ir::format(effect.message, values) + '\n';
      if (node.op != ir::Op::check) return true;
      if (effect.raise) effect.raise();
      throw Error(ir::format(effect.message, values));
    } catch (...) {
      failure_ = std::current_exception();
      return false;
    }
  }

  void write(const ir::Destination& destination, Array value) const {
    leaves_[destination.leaf].overwrite(std::move(value), destination.weak);
  }

  [[noreturn]] void rethrow() const {
    if (!failure_) throw InternalError("a run ended early for no reason");
    std::rethrow_exception(failure_);
  }

 private:
  std::span<const trace::Leaf> leaves_;
  std::exception_ptr failure_;
};

}  // namespace

void run_eagerly(bool eagerly) { eager_mode().store(eagerly, std::memory_order_relaxed); }

namespace staging {

bool as_graph() {
  if (detail::recorder != nullptr) detail::raise("a graph function is called here by code that was not converted");
  return !eager_mode().load(std::memory_order_relaxed);
}

struct Call::State {
  std::shared_ptr<const trace::TracedCall> traced;
  std::vector<Array> results;
};

Call::Call(Function& function, std::initializer_list<Root> arguments, Callback<std::shared_ptr<const void>> trace)
    : state_(std::make_unique<State>()) {
  trace::Signature signature;
  state_->traced = function.cache().find_or_trace(arguments, trace, signature);
  const trace::TracedCall& traced = *state_->traced;

  // The run keeps its own references, since a store may replace the caller's tensor while it still reads the old one.
  std::vector<Array> inputs;
  std::vector<const Array*> pointers;
  inputs.reserve(traced.input_leaves.size());
  pointers.reserve(traced.input_leaves.size());
  for (const std::size_t leaf : traced.input_leaves) {
    pointers.push_back(&inputs.emplace_back(signature.leaves()[leaf].contents()));
  }

  std::vector<Array>& results = state_->results;
  results.resize(traced.result_count);
  Effects effects(signature.leaves());
  if (!traced.executable->run(pointers, results, effects)) effects.rethrow();
  const auto written = std::span(results).last(traced.destinations.size());
  for (std::size_t i = 0; i < written.size(); ++i) effects.write(traced.destinations[i], std::move(written[i]));
}

Call::~Call() = default;

const void* Call::prototype() const { return state_->traced->prototype.get(); }

void Call::deliver(Object result) {
  const trace::Layout layout(result);
  auto next = state_->results.begin();
  for (std::size_t i = 0; i < layout.leaves.size(); ++i) {
    if (const std::optional<bool> weak = state_->traced->result_leaves[i]) {
      layout.leaves[i].overwrite(std::move(*next++), *weak);
    }
  }
}

}  // namespace staging
}  // namespace graph
