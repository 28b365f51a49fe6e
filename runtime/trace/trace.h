#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/promotion.h"
#include "graph/staging/dispatch.hpp"
#include "operands/interceptor.h"
#include "operands/recorder.h"
#include "trace/arrays/arrays.h"
#include "trace/boundary.h"
#include "trace/call_stack.h"
#include "trace/caller/caller_memory.h"
#include "trace/caller/guards.h"
#include "trace/caller/signature.h"
#include "trace/control/control_state.h"
#include "trace/control/splits.h"
#include "trace/host_call.h"
#include "trace/memory.h"
#include "trace/objects/moves.h"
#include "trace/sizes.h"
#include "trace/specialisations.h"
#include "trace/states.h"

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

inline constexpr std::size_t kMaxValues = 500'000;

/// The objects behind conditional lvalues, and behind cells that stand for nothing of the user's.
struct StandIns {
  std::deque<Tensor> tensors;
  std::deque<TensorList> lists;
  std::deque<std::uint64_t> numbers;
};

/// One attempt at tracing a call: the graph so far, and the state of the user's program at that point.
/// It is this thread's recorder for as long as it lives, and hands each job on to one of its parts.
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
  std::int64_t lend_size(ir::Dim size) override { return sizes.lend(size); }
  void leave_open(const Contents& x, std::size_t axis) override;
  Contents read_size(const Tensor* tensor) override;
  void assign_size(const Tensor* tensor, Contents size) override;
  void poison(const Tensor* tensor, const std::string& reason) override;
  bool is_poisoned(const Tensor* tensor) override;
  void print(ir::Message message, std::span<const Contents> values) override;
  void check(const Contents& holds, ir::Message message, std::span<const Contents> values) override;
  std::string located(const std::string& message) const override;

  ir::Location& location() { return calls.location(); }
  /// Puts the node at the end of the region, but before its terminator if it has one.
  static ir::Node* append(ir::Region& into, ir::Node* node);
  ir::Value* value_in(ir::Region& into, const Contents& contents);
  void throw_deferred();
  /// Ends every run that gets here by calling `raise`.
  void fail(std::function<void()> raise);
  /// The same with an `Error`, whose text names its line already.
  void fail_with_text(std::string text);
  void add_host_call(HostCall call, std::span<const Contents> values);

  Signature& signature;
  Specialisations& specialisations;
  std::unique_ptr<ir::Graph> graph = std::make_unique<ir::Graph>();
  ir::Region* region = &graph->body;  ///< Where nodes go.

  CallStack calls;
  ControlState control;
  Memory memory;
  States states{*this};
  Guards guards;
  CallerMemory caller{*this, guards};
  Sizes sizes{*this};
  std::list<LocalRecord> locals;
  Moves moves{*this};
  Arrays arrays{*this};
  Fallbacks fallbacks{*this};
  Boundary boundary{*this};
  StandIns stand_ins;
  TraceTime trace_time;
  bool folds_all = false;

 private:
  void add_check(ir::Value* holds, ir::Effect effect, std::span<const Contents> values);

  Splits splits_{*this};
  /// A failure in a tensor's move, which may not throw. It is thrown at the next read, or where the path ends.
  std::exception_ptr deferred_;
  /// An eager gradient around the call must not see what is traced.
  ops::Interception untaped_{nullptr};
};

/// "`x`", or "a value" when the cell has no name.
std::string describe(const std::string& name);

}  // namespace graph::trace
