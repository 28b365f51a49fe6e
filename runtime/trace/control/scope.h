#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/staging/control.hpp"
#include "trace/trace.h"

namespace graph::trace {

/// Thrown through an expression when its path can only fail. The innermost scope catches it.
struct PathEnded {};

/// One way to the end of a scope.
struct Edge {
  ir::Region* region;  ///< Ends in the jump.
  std::vector<Change> changes;
  Origin control;  ///< What decides that this way is taken.
};

/// Something that paths can jump to the end of: a function, a loop, one trip of it, a branch.
///
/// A label costs nothing while the host decides every jump to it. It is *staged* from the first jump under a staged
/// condition: the nodes from that condition on become a block, and the code up to its end is under staged control.
class Scope {
 public:
  enum class Kind : std::uint8_t {
    function,   ///< The target of `return`.
    breakable,  ///< Of `break`.
    trip,       ///< Of `continue`.
    label,      ///< Of a jump that names it.
    branch,     ///< A branch node. Always staged.
    loop,       ///< A loop node, whose edges go back to its start. Always staged.
    fork,       ///< A block of `forks.cpp`. Always staged.
  };

  /// Which differences between its paths split a tensor. Others poison it.
  enum class Splitting : std::uint8_t {
    weak,    ///< Those in which one side is weak, or split already.
    dtypes,  ///< Also those between ordinary tensors of one shape.
    any,
    /// Also in the scopes inside. A fork or a peeled trip shows one case alone, which must not turn into an error.
    any_within,
  };

  /// Where the staged part began.
  struct Start {
    ir::Region* region = nullptr;
    std::size_t node = 0, journal = 0, value = 0;
    std::uint64_t clock = 0;
  };

  Scope(Trace& owner, Kind scope_kind);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { trace_.control.scopes.pop_back(); }

  /// Makes a branch or loop scope's node, at the end of the current region.
  void stage(ir::Op op, std::vector<ir::Value*> operands, Origin condition);
  /// Traces code into one of the node's regions, and takes its writes back.
  void trace_region(ir::Region& region, staging::Code code);
  /// Runs a label's code and joins the paths that reach its end. Returns true when none does.
  bool run(staging::Code code);
  /// Joins the edges into the node's results, and leaves the scope unstaged. Returns true when there are none.
  bool join_edges();
  /// Whether the value is known, or was computed before the staged part.
  bool is_older(const Contents& value) const { return value.staged == nullptr || value.staged->id < start.value; }

  const Kind kind;
  const ir::Location location;
  const std::uint64_t opened;  ///< On the trace's clock.
  const std::uint64_t site;    ///< The same in each attempt at the trace.
  Splitting splits = Splitting::weak;
  bool staged = false;
  Start start;
  ir::Node* node = nullptr;
  Origin control;
  std::vector<Edge> edges;
  /// For a loop statement, staged or not, the `id` of the first value that it computes.
  std::optional<std::size_t> first_value_of_loop;

 private:
  bool run_path(staging::Code code);
  void end_path(bool left);
  void add_edge();

  Trace& trace_;
};

/// Starts a jump to the end of the scope. Returns true, for the code that has thereby left.
bool leave(Scope& target);
/// `last` runs after the destructors of the locals that are left.
bool leave(Scope& target, staging::Callback<void> last);
Scope& innermost(Scope::Kind kind);

}  // namespace graph::trace
