// Running a traced call: inputs from the caller's objects, effects on the host, results and writes back.
#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "call/cache.h"
#include "call/capture.h"
#include "call/effects.h"
#include "call/host_functions.h"
#include "call/taped_call.h"
#include "core/block_allocator.h"
#include "core/loan.h"
#include "graph/error.hpp"
#include "graph/staging/dispatch.hpp"
#include "ir/collective.h"
#include "operands/access.h"
#include "operands/interceptor.h"
#include "trace/specialisations.h"
#include "trace/thread_stack.h"

namespace graph {
namespace {

using detail::Array;

bool guards_what_it_writes(const trace::TracedCall& call) {
  return std::ranges::any_of(call.guards.steps(), [&](const trace::Guards::Step& step) {
    return step.leaf && std::ranges::count(call.written_leaves, *step.leaf) > 0;
  });
}

/// Also writes to the caller's objects, and calls the host's code on them.
class Effects final : public trace::Effects {
 public:
  Effects(const trace::TracedCall& traced, trace::Signature& signature, std::span<const void*> anchored,
          trace::Handovers& handovers, const trace::CallMarks& marks)
      : traced_(traced),
        signature_(signature),
        anchored_(anchored),
        handovers_(handovers),
        mark_(marks.early_writes),
        host_results_(marks.host_results.get()) {}

  void write(const ir::Destination& destination, Array value, detail::TapeMark mark) {
    if (destination.is_outcome) return handovers_.set_outcome(destination.leaf, *value.on_host().as<std::int32_t>());
    if (destination.is_write_flag) {
      unwritten_ = *value.on_host().as<bool>() ? kNoLeaf : destination.leaf;
      return;
    }
    if (std::exchange(skips_next_, destination.is_condition && !*value.on_host().as<bool>())) return;
    if (destination.is_condition) return;
    const trace::Leaf& leaf = signature_.leaves()[destination.leaf];
    if (!destination.is_unchanged && destination.leaf != unwritten_) {
      return leaf.overwrite(std::move(value), destination.traits, mark);
    }
    // The run may have moved what it was lent, and used that memory for something else.
    const bool was_lent = std::ranges::count(traced_.taken_leaves, destination.leaf) > 0;
    if (was_lent && !value.identical(leaf.contents())) leaf.replace_array(std::move(value));
  }

  /// Lets the run change the caller's lists and large tensors in place, until its next effect on the caller.
  void lend_leaves() {
    for (const std::size_t leaf : traced_.taken_leaves) {
      loans_.emplace_back(detail::raw_contents(signature_.leaves()[leaf].tensor()).array);
    }
  }
  void start_writes() {
    loans_.clear();
    unwritten_ = kNoLeaf;
    handovers_.forget_outcomes();
  }
  /// Returns whether there is anything to hand over.
  bool swap_buffers() const {
    // A host call that failed may have freed the objects.
    if (!handovers_.has_outcomes() || !traced_.footprint.is_unchanged_for(trace::Footprint::kAlways - 1, signature_)) {
      return false;
    }
    handovers_.swap_buffers();
    return true;
  }

 private:
  static constexpr std::size_t kNoLeaf = ~std::size_t{0};

  void reach_caller(const ir::Node& node, std::span<const Array> values, std::span<Array> results) override {
    const ir::Effect& effect = node.effect;
    if (node.op == ir::Op::print) return;
    if (ir::is_collective(node.op)) return record(effect, results);
    // A store is never of a leaf that is lent.
    if (node.op != ir::Op::store) start_writes();
    unwritten_ = kNoLeaf;
    const auto stored = values.last(effect.destinations.size());
    for (std::size_t i = 0; i < stored.size(); ++i) write(effect.destinations[i], stored[i], mark_);
    if (node.op != ir::Op::host_call) return;
    signature_.publish_statics();
    trace::perform(traced_.host_calls[effect.host_call], values, results, traced_, signature_, anchored_, handovers_);
    record(effect, results);
    lend_leaves();
  }

  void record(const ir::Effect& effect, std::span<const Array> results) {
    if (host_results_ != nullptr && !results.empty())
      host_results_->push_back({effect.host_call, {results.begin(), results.end()}});
  }

  const trace::TracedCall& traced_;
  trace::Signature& signature_;
  std::span<const void*> anchored_;
  trace::Handovers& handovers_;
  detail::TapeMark mark_;
  autodiff::HostResults* host_results_;
  detail::BlockVector<detail::Loan> loans_;
  std::size_t unwritten_ = kNoLeaf;
  bool skips_next_ = false;
};

}  // namespace

namespace staging {

/// Each thread keeps one between calls, so that a call allocates only its results.
struct Call::State {
  struct PutBack {
    void operator()(State* state) const noexcept;
  };
  /// Frees the spare one as its thread ends. Later calls, from destructors, then keep none.
  struct ThreadEnd {
    ThreadEnd() = default;
    ThreadEnd(const ThreadEnd&) = delete;
    ThreadEnd& operator=(const ThreadEnd&) = delete;
    ~ThreadEnd() {
      thread_is_ending = true;
      delete std::exchange(spare, nullptr);
    }
  };

  static State* take() {
    if (spare != nullptr) return std::exchange(spare, nullptr);
    thread_local const ThreadEnd kEnd;
    return new State;
  }

  const trace::TreeStructure& structure() const {
    if (!traced->result) throw InternalError("a run that could only fail has ended");
    return *traced->result;
  }

  /// Traces for `graph::trace`. Nothing runs, so there are no results.
  [[gnu::noinline]] void trace_for(trace::Capture& taker, const Definition& function, std::span<const Root> arguments,
                                   Callback<void> twin) {
    auto call = std::make_shared<trace::TracedCall>();
    trace::Specialisations specialisations;
    specialisations.is_for_saved_graph = true;
    std::unique_ptr<ir::Graph> graph = trace::trace_graph(function, arguments, twin, signature, specialisations, *call);
    if (guards_what_it_writes(*call)) {
      // The second call would break that guard. It gets the trace that a change of a window's bound leads to.
      specialisations.bounds.stage_all();
      graph = trace::trace_graph(function, arguments, twin, signature, specialisations, *call = {});
    }
    taker.take(std::move(graph), *call, signature, arguments, function);
    traced = call.get();
    owner = std::move(call);
  }

  /// Runs `find`, again for each static local that it finds another thread initialising.
  template <class Find>
  void awaiting_statics(const Find& find) {
    while (true) {
      try {
        return find();
      } catch (const trace::ClaimedElsewhere& claimed) {
        signature.clear();
        if (!trace::OnceClaim::wait_for(claimed.flag)) throw Error(claimed.error);
      }
    }
  }

  /// Reads the inputs where they lie.
  bool run_in_place(Effects& effects) {
    // No number's array may move while `borrowed` points to it.
    inputs.reserve(traced->input_leaves.size());
    for (const std::size_t position : traced->input_leaves) {
      const trace::Leaf& leaf = signature.leaves()[position];
      borrowed.push_back(leaf.number ? &inputs.emplace_back(leaf.contents())
                                     : &detail::raw_contents(leaf.tensor()).array);
    }
    return traced->executable->run_reading(borrowed, results, effects);
  }

  /// Keeps its own references, since a store may replace the caller's tensor while the run still reads the old one.
  bool run_on_copies(Effects& effects, std::span<const Root> arguments) {
    for (const std::size_t leaf : traced->input_leaves) inputs.push_back(signature.leaves()[leaf].contents());
    backends::prepare_inputs(*traced->executable, inputs);
    effects.lend_leaves();
    for (const Root& argument : arguments) {
      if (argument.own_list != nullptr) argument.own_list->clear();
    }
    return traced->executable->run(inputs, results, effects);
  }

  static constinit thread_local State* spare [[gnu::tls_model("initial-exec")]];
  static constinit thread_local bool thread_is_ending [[gnu::tls_model("initial-exec")]];

  const trace::TracedCall* traced = nullptr;
  std::shared_ptr<const trace::TracedCall> owner;
  trace::Signature signature;
  std::vector<const void*> anchored;
  std::vector<const Array*> borrowed;
  std::vector<Array> inputs, results;
  detail::TapeMark first_result;
  trace::Handovers handovers;
  bool hands_over = false;  ///< The rest of it waits for the result.
};

constinit thread_local Call::State* Call::State::spare = nullptr;
constinit thread_local bool Call::State::thread_is_ending = false;

void Call::State::PutBack::operator()(State* state) const noexcept {
  state->signature.clear();
  state->anchored.clear();
  state->borrowed.clear();
  state->inputs.clear();
  state->results.clear();
  state->owner.reset();
  if (spare != nullptr || thread_is_ending) return delete state;
  spare = state;
}

Call::Call(Function& function, std::initializer_list<Root> arguments, const Callback<void>& trace) {
  std::unique_ptr<State, State::PutBack> state(State::take());
  if (trace::capture != nullptr) {
    trace::Capture& taker = *std::exchange(trace::capture, nullptr);
    const ops::Interception none_inside(nullptr);
    state->awaiting_statics(
        [&] { trace::with_ample_stack([&] { state->trace_for(taker, function.definition, arguments, trace); }); });
    state_ = state.release();
    return;
  }
  trace::Signature& signature = state->signature;
  state->awaiting_statics(
      [&] { state->traced = &function.cache().find_or_trace(arguments, trace, signature, state->owner); });
  const trace::TracedCall& traced = *state->traced;
  for (const trace::Anchor& anchor : traced.anchors) state->anchored.push_back(signature.resolve(anchor));

  std::vector<Array>& results = state->results;
  while (results.size() < traced.result_count) results.emplace_back();
  const trace::CallMarks marks =
      ops::interceptor != nullptr ? trace::put_on_tape(traced, signature, function.definition) : trace::CallMarks{};
  state->first_result = marks.first_result;
  state->handovers.start(traced.handovers, state->anchored);
  Effects effects(traced, signature, state->anchored, state->handovers, marks);
  const bool borrows =
      traced.only_reads_inputs && !detail::devices_in_use() && std::ranges::none_of(arguments, &Root::own_list);
  if (!(borrows ? state->run_in_place(effects) : state->run_on_copies(effects, arguments))) {
    if (effects.swap_buffers()) state->handovers.empty_moved();
    effects.rethrow();
  }
  effects.start_writes();
  const std::size_t first_written = results.size() - traced.destinations.size();
  for (std::size_t i = first_written; i < results.size(); ++i) {
    effects.write(traced.destinations[i - first_written], std::move(results[i]),
                  {marks.first_result.tape, marks.first_result.entry + i});
  }
  state->hands_over = effects.swap_buffers();
  state_ = state.release();
}

Call::~Call() {
  if (std::exchange(state_->hands_over, false)) state_->handovers.empty_moved();
  State::PutBack()(state_);
}

const void* Call::prototype() const { return state_->structure().prototype().address(); }

void Call::deliver(const Object& result) {
  if (!state_->traced->executable) return;
  std::span<Array> values = state_->results;
  const trace::EmptyOptionals empty = state_->structure().fill(result, values, state_->anchored, state_->first_result);
  if (state_->hands_over) state_->handovers.swap_buffers_with(result);
}

}  // namespace staging
}  // namespace graph
