#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "graph/staging/host.hpp"
#include "trace/objects/tree_structure.h"

namespace graph::trace {

/// One `host_call` or `host_value` of a trace. Its node's values are the tensors, those of the locals, and then the
/// open sizes of its results.
struct HostCall {
  struct Local {
    TreeStructure structure;
    std::uintptr_t offset;  ///< Of what is captured.
    std::string written;    ///< The error for a function that writes it. Empty if nothing reads it afterwards.
  };

  staging::Runner run;
  std::vector<Form> tensors;
  /// An anchor, or a local.
  std::vector<std::variant<std::size_t, Local>> captures{};
  /// Of a `host_value`, with `kOpen` for open sizes.
  std::vector<detail::ExpectedResults::Each> results{};
  std::string place{}, callers{};  ///< What goes before and after the error for another result.
  bool makes_exception = false;    ///< It is the operand of a `throw`.
  /// Its exception is kept until they have run. Unless it always makes one, a last result says whether it did.
  bool awaits_destructors = false;
  /// On the trace's clock. A run may get to anything that was traced later, after this.
  std::uint64_t time = 0;
  std::string changed_structure{};  ///< The error for a function that changes structure that is needed then.
  std::string wrote_state{};        ///< The error for a function that writes what the graph reads or writes.
};

struct TraceTime {
  std::unordered_map<std::uint64_t, std::uint64_t> visits;  ///< To each use of `trace_time`.
  bool is_running = false;
};

/// Those that await destructors. A destructor's host call may run another graph, so they nest.
extern thread_local std::vector<std::exception_ptr> exceptions_under_way;

}  // namespace graph::trace
