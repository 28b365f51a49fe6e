// A recursion that staged numbers end is one loop, with a trip for each call and for each return. The twin is traced as
// the loop's body, and its parameters and its result are cells that the loop carries. Whatever needs one of its values
// on the host unrolls that loop, which leaves the recursion to the host.
#include "graph/staging/recursion.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "graph/error.hpp"
#include "ir/sizes.h"
#include "operands/message.h"
#include "operands/sizes.h"
#include "trace/arrays/texts.h"
#include "trace/control/loop_node.h"
#include "trace/control/recursion.h"
#include "trace/control/referents.h"
#include "trace/control/resumption.h"
#include "trace/control/scope.h"
#include "trace/hash.h"
#include "trace/numbers.h"
#include "trace/objects/objects.h"

namespace graph::trace {
namespace {

/// Eager code has run out of stack long before.
constexpr int kMostNestedCalls = 10'000'000;
/// The label under those of the inner calls.
constexpr int kOutermost = -1;

}  // namespace

std::uint64_t loop_of_recursion(std::uintptr_t twin) { return mix(twin, 1) | 2 * kMayGuard; }

class Recursion {
 public:
  Recursion(std::uintptr_t own_twin, void* own_state, const staging::Referents& own_referents)
      : twin(own_twin), state(own_state), referents(own_referents.record()) {
    trace_.control.recursions.push_back(this);
  }
  Recursion(const Recursion&) = delete;
  Recursion& operator=(const Recursion&) = delete;
  ~Recursion() { trace_.control.recursions.pop_back(); }

  static Recursion* of(std::uintptr_t twin) {
    const std::vector<Recursion*>& all = Trace::current().control.recursions;
    const auto found = std::ranges::find(all, twin, &Recursion::twin);
    return found != all.end() ? *found : nullptr;
  }

  void run(staging::Callback<void> body) {
    loop_.labels = trace_.graph->stack_count++;
    add_node(ir::Op::push, {trace_.value_in(*trace_.region, {Array::scalar(kOutermost)})})->stack = loop_.labels;
    const bool never_returns = Scope(trace_, Scope::Kind::breakable).run([&] {
      trace_loop_node(trace_, origin_.loop, origin_, [&] { return trip(body); });
      return true;
    });
    if (never_returns || loop_.label == nullptr || referents.writes_original(*loop_.node, heads_)) give_up();
    // Only now have all the jumps their operands.
    add_resumptions(*trace_.graph, loop_);
  }

  void call(staging::Callback<bool> pass) {
    // A frame that waits is out of reach for an exception's destructors, and for the loop of another recursion.
    if (trace_.control.cleanups.size() != cleanups_ || trace_.control.recursions.back() != this) give_up();
    Scope scope(trace_, Scope::Kind::branch);
    scope.stage(ir::Op::branch, {trace_.value_in(*trace_.region, {Array::scalar(true)})}, origin_);
    loop_.calls.insert(scope.node);
    scope.trace_region(scope.node->regions[0], [&] {
      if (!pass()) give_up();
      const staging::Number<int> depth = ++staging::at(depth_.object), limit = kMostNestedCalls;
      ops::require(state_of((depth < limit).scalar()).contents, "calls nest more than ", kMostNestedCalls, " deep");
      staging::at(label_.object) = 0;
      trace_.control.leaving_to = trip_;
      return true;
    });
    scope.trace_region(scope.node->regions[1], [&] {
      for (const auto& [cell, head] : heads_) trace_.states.write(cell, arrival(head));
      return false;
    });
    scope.join_edges();
  }

  void give_up() const {
    trace_.specialisations.unroll(origin_.loop, Unrolling::whole);
    throw InternalError("a recursion that is left to the host is staged");
  }

  const std::uintptr_t twin;
  void* const state;
  const staging::Referents::Record& referents;
  bool is_entering = false;      ///< The twin is about to be called as the loop's body.
  std::uint64_t trip_began = 0;  ///< On the trace's clock.

 private:
  ir::Node* add_node(ir::Op op, std::vector<ir::Value*> operands) {
    return Trace::append(*trace_.region, trace_.graph->make_node(op, std::move(operands), trace_.location()));
  }

  bool trip(staging::Callback<void> body) {
    const Scope& loop = *trace_.control.scopes.back();
    if (loop.kind != Scope::Kind::loop) give_up();
    loop_.node = loop.node;
    loop_.head = trace_.region->nodes.size();
    loop_.label = staging::get(label_.object).scalar().staged;
    first_value_ = loop.start.value;
    heads_ = trace_.memory.changes(loop.start.journal, loop.start.clock);
    trip_began = trace_.memory.tick();
    Scope trip(trace_, Scope::Kind::label);
    trip_ = &trip;
    return trip.run([&] {
      is_entering = true;
      body();
      return go_back();
    });
  }

  bool go_back() {
    ir::Node* pop = add_node(ir::Op::pop, {});
    pop->stack = loop_.labels;
    const staging::Number<int> label(
        {staging::number_type<int>(), 0, trace_.graph->add_result(*pop, {i32, {}}), origin_});
    if (staging::if_(label == kOutermost, [] { return staging::break_(); })) return true;
    staging::at(label_.object) = label;
    --staging::at(depth_.object);
    return false;
  }

  /// A new value for what a cell holds at the start of the trip in which a call returns.
  State arrival(const State& head) {
    if (head.kind != State::Kind::value || head.contents.staged == nullptr) give_up();
    ir::Node* block = add_node(ir::Op::block, {});
    ir::Node* leave = trace_.graph->make_node(ir::Op::leave, {head.contents.staged}, trace_.location());
    leave->target = block;
    block->regions.front().nodes.push_back(leave);
    loop_.arrivals.insert(block);
    State arrived = head;
    arrived.contents.staged = trace_.graph->add_result(*block, head.contents.staged->type);
    ir::Dims shape = ops::shape(head.contents);
    for (ir::Dim& size : shape) {
      if (size.is_open() && size.name()->id >= first_value_) size = ir::kOpen;
    }
    ir::name_dimensions(*trace_.graph, trace_.region->nodes, *arrived.contents.staged, shape, trace_.location());
    return arrived;
  }

  Trace& trace_ = Trace::current();
  const Origin origin_ = loop_origin(loop_of_recursion(twin));
  const std::size_t cleanups_ = trace_.control.cleanups.size();
  staging::Held<int> label_{staging::Number<int>(0)}, depth_{staging::Number<int>(0)};
  RecursiveLoop loop_;
  std::size_t first_value_ = 0;
  std::vector<Change> heads_;  ///< What the loop carries, as the latest trip starts with it.
  Scope* trip_ = nullptr;
};

bool is_of_this_call(Trace& trace, const void* object) {
  return birth_of(trace, object).value_or(0) > trace.control.recursions.back()->trip_began;
}

const void* own_address(Trace& trace, const void* address) {
  for (const Recursion* recursion : trace.control.recursions) {
    if (recursion->referents.is_copy(address)) recursion->give_up();
  }
  const CellPtr cell = trace.memory.find(address);
  if (!cell || !cell->choice || cell->choice->unit) return address;
  return own_address(trace, cell->choice->candidates[staging::demand(cell->choice->which)]);
}

}  // namespace graph::trace

namespace graph::staging {

using trace::Recursion;
using trace::Scope;
using trace::Trace;

bool stages_recursion(std::uintptr_t twin, const Definition& definition) {
  if (Recursion* recursion = Recursion::of(twin)) return !std::exchange(recursion->is_entering, false);
  Trace& trace = Trace::current();
  const std::uint64_t loop = trace::loop_of_recursion(twin);
  // Not all that run a saved graph have stacks.
  if (trace.specialisations.is_for_saved_graph || trace.specialisations.unrolling(loop) != trace::Unrolling::none)
    return false;
  auto& known = trace.specialisations.fallbacks.recursions;
  if (known.contains(loop)) return true;
  const auto is_own_frame = [&](const Scope* scope) {
    return scope->kind == Scope::Kind::function && scope->location.line == definition.line &&
           std::string_view(scope->location.file) == definition.file;
  };
  const auto needs_host = [](const Scope* scope) { return scope->staged && scope->control.kind == Origin::Kind::loop; };
  const std::vector<Scope*>& scopes = trace.control.scopes;
  if (std::none_of(std::ranges::find_if(scopes, is_own_frame), scopes.end(), needs_host)) return false;
  known.insert(loop);
  throw trace::Restart{};
}

void* recursion_state(std::uintptr_t twin) {
  const Recursion* recursion = Recursion::of(twin);
  return recursion != nullptr ? recursion->state : nullptr;
}

void run_recursion(std::uintptr_t twin, void* state, const Referents& referents, Callback<void> body) {
  Recursion recursion(twin, state, referents);
  try {
    recursion.run(body);
  } catch (const Error&) {
    // It may come only from staging.
    recursion.give_up();
  }
}

void call_again(std::uintptr_t twin, Callback<bool> pass) { Recursion::of(twin)->call(pass); }

void open_texts() { trace::start_using_texts(Trace::current()); }

}  // namespace graph::staging
