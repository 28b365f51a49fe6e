#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/promotion.h"
#include "graph/staging/dispatch.hpp"
#include "operands/interceptor.h"
#include "operands/recorder.h"
#include "trace/caller/caller_memory.h"
#include "trace/caller/guards.h"
#include "trace/caller/signature.h"
#include "trace/control/splits.h"
#include "trace/host_call.h"
#include "trace/memory.h"
#include "trace/objects/moves.h"
#include "trace/sizes.h"
#include "trace/specialisations.h"

/// A living object that contains numbers, or structure that only the host may change.
struct graph::staging::Registration::Record {
  Copyable held;
  std::uint64_t birth = 0;
  std::optional<std::size_t> own_loop{};  ///< For the variable of a `for`, where that loop is among the scopes.
  std::vector<const void*> cells{};       ///< The addresses of its numbers that have cells.
  std::list<Record>::iterator position{};
};

namespace graph::trace {

using LocalRecord = staging::Registration::Record;
class Scope;

inline constexpr std::size_t kMaxValues = 500'000;
inline constexpr std::size_t kMaxUnrolledTrips = 200'000;
inline constexpr std::size_t kMaxCallDepth = 1000;

/// A twin that is running, and the line that it has reached.
struct Activation {
  const char* function;
  ir::Location location;
  std::uint64_t path;  ///< A hash of the calls that led to it.
};

/// What is kept of a staged loop for the next time that a loop around it is retraced.
struct CarriedBefore {
  const void* address;
  std::vector<std::pair<ir::NamedType, bool>> types;  ///< With their weakness: those that the loop's trips gave it.
};

/// One pass over a staged loop's body.
struct LoopPass {
  std::uint64_t identity;
  std::unordered_map<std::uint64_t, std::uint64_t> loops_seen{};
};

/// The destructor of a living local.
struct Cleanup {
  staging::Callback<void> run;
  std::size_t depth;  ///< How many scopes were open when it was made.
};

/// One attempt at tracing a call: the graph so far, and the state of the user's program at that point.
/// It is this thread's recorder for as long as it lives.
class Trace final : public detail::Recorder {
 public:
  Trace(const staging::Definition& function, Signature& objects, Specialisations& learnt);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() override;

  static Trace& current();

  void create(const Tensor* tensor, Contents contents) override;
  void create_copy(const Tensor* tensor, const Tensor* source) override;
  void assign(const Tensor* tensor, const Tensor* source) override;
  void destroy(const Tensor* tensor) noexcept override;
  Contents read(const Tensor* tensor) override;
  Splits& splits() override { return splits_; }
  Contents apply(ir::Op op, std::span<const Contents> operands, const ir::Attributes& attributes) override;
  std::vector<Contents> apply_several(ir::Op op, std::span<Contents> operands,
                                      const ir::Attributes& attributes) override;
  Contents alias(const Contents& x, bool stops_gradient) override;
  std::vector<Contents> gradients(const Contents& loss, std::span<const Contents> aliases) override;
  Contents staged(const Contents& x) override;
  std::int64_t size_on_host(ir::Dim size) override;
  std::optional<ir::Dim> lent_size(std::int64_t handle) const override { return sizes.lent(handle); }
  void leave_open(const Contents& x, std::size_t axis) override;
  Contents read_size(const Tensor* tensor) override;
  void assign_size(const Tensor* tensor, Contents size) override;
  void poison(const Tensor* tensor, const std::string& reason) override;
  bool is_poisoned(const Tensor* tensor) override;
  void print(ir::Message message, std::span<const Contents> values) override;
  void check(const Contents& holds, ir::Message message, std::span<const Contents> values) override;
  std::string located(const std::string& message) const override;

  // Nodes.

  ir::Location& location() { return calls.back().location; }
  std::string located(const ir::Location& at, const std::string& message) const;
  /// Puts the node at the end of the region, but before its terminator if it has one.
  static ir::Node* append(ir::Region& into, ir::Node* node);
  ir::Value* value_in(ir::Region& into, const Contents& contents);
  void throw_deferred();
  /// Ends every run that gets here by calling `raise`.
  void fail(std::function<void()> raise);
  /// The same with an `Error`, whose text names its line already.
  void fail_with_text(std::string text);
  void add_host_call(HostCall call, std::span<const Contents> values);

  // Tensors and numbers.

  /// The state at an address, which may be empty or poisoned.
  State state_at(const Leaf& leaf);
  /// Turns `Kind::input` into a value, and so makes the cell an input of the graph.
  const State& resolve(Cell& cell, const State& state);
  const State& resolve(Cell& cell, State&& state) = delete;
  /// Throws, or restarts the trace, unless the state has a value.
  const State& usable(const State& state, const std::string& name);
  const State& usable(State&& state, const std::string& name) = delete;
  void set_state_at(const Leaf& leaf, State state);
  void write(const CellPtr& cell, State state);
  /// Null for a number that is a constant, or a local's that was never staged. One of the caller's gets it on first
  /// use.
  const CellPtr& cell_at(const Leaf& leaf);
  /// Has the trace depend on the type that the caller's tensor had when the call began.
  void read_as_input(const Tensor& tensor);
  /// The position among `anchors` of an address of the caller's. Nothing for a local's.
  std::optional<std::size_t> anchor(const void* address);
  /// Appends the caller's objects that this path has changed, with their values.
  void add_pending_writes(std::vector<ir::Value*>& values, std::vector<ir::Destination>& destinations);

  Signature& signature;
  Specialisations& specialisations;
  Memory memory;
  Guards guards;
  CallerMemory caller{*this, guards};
  Sizes sizes{*this};
  std::unique_ptr<ir::Graph> graph = std::make_unique<ir::Graph>();
  ir::Region* region = &graph->body;

  std::vector<Activation> calls;
  std::vector<Scope*> scopes;
  Scope* leaving_to = nullptr;  ///< The target of the `break`, `continue` or `return` that is under way.
  std::list<LocalRecord> locals;
  Moves moves{*this};
  std::vector<Cleanup> cleanups;
  std::size_t unwindings = 0;                               ///< How many `throw`s are tracing their destructors.
  std::vector<const void*> reads_while_unwinding;           ///< The leaves and containers that those have read.
  bool is_noexcept = false;                                 ///< Whether a `noexcept` function is among `calls`.
  std::unordered_map<std::uint64_t, std::uint64_t> visits;  ///< To each `trace_time`.
  bool folds_all = false;
  bool runs_trace_time = false;
  std::uintptr_t first_frame;  ///< The twins' frames lie below it.
  detail::DevicePlacement placement =
      detail::DevicePlacement::nowhere;  ///< Where all its tensors meet, which is where the graph runs.

  std::vector<LoopPass> loop_passes;
  std::unordered_map<std::uint64_t, std::vector<CarriedBefore>> carried_before;
  std::optional<std::uint64_t> testing_loop;  ///< The staged loop whose condition is being traced.
  std::size_t unrolled_trips = 0;

  std::vector<staging::Root> globals;
  std::vector<Anchor> anchors;
  std::vector<HostCall> host_calls;
  std::vector<std::size_t> input_leaves;
  std::vector<CellPtr> written_leaves;
  std::optional<TreeStructure> result;
  std::vector<Contents> result_values;
  /// A failure in a tensor's move, which may not throw. It is thrown at the next read, or where the path ends.
  std::exception_ptr deferred;

  /// The objects behind conditional lvalues.
  std::deque<Tensor> stand_in_tensors;
  std::deque<TensorList> stand_in_lists;
  std::deque<std::uint64_t> stand_in_numbers;

 private:
  std::string callers() const;
  void note_placement(const Contents& contents);
  void add_check(ir::Value* holds, ir::Effect effect, std::span<const Contents> values);

  Splits splits_{*this};
  /// An eager gradient around the call must not see what is traced.
  ops::Interception untaped_{nullptr};
};

/// "`x`", or "a value" when the cell has no name.
std::string describe(const std::string& name);

}  // namespace graph::trace
