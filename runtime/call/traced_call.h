#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backends/backend.h"
#include "call/direct_call.h"
#include "call/flat_arguments.h"
#include "graph/staging/dispatch.hpp"
#include "operands/interceptor.h"
#include "trace/caller/footprint.h"
#include "trace/caller/guards.h"
#include "trace/caller/signature.h"
#include "trace/host_call.h"
#include "trace/objects/handovers.h"
#include "trace/objects/tree_structure.h"
#include "trace/open_sizes.h"

namespace graph::autodiff {
class Pullback;
}

namespace graph::trace {

class Specialisations;

/// A complete trace, compiled, with the calls that it serves and how to run it on them.
struct TracedCall {
  /// If so, `signature` then holds the call's objects, and those that it makes.
  bool serves(std::span<const staging::Root> arguments, Signature& signature) const {
    const bool is_barred = bars_gradients && ops::interceptor != nullptr;
    if (!is_barred && footprint.match(arguments, guards, signature) == nullptr) return true;
    signature.clear();
    return false;
  }

  Footprint footprint;
  Guards guards;
  std::vector<OpenSize> open_sizes;
  std::vector<staging::Root> globals;
  std::vector<Anchor> anchors;
  /// Set if the footprint is no more than tensors and numbers inside the arguments.
  std::optional<FlatArguments> flat;

  std::vector<std::size_t> input_leaves, written_leaves;
  /// Leaves that the caller lends to a run, which changes them in place.
  std::vector<std::size_t> taken_leaves;
  /// It changes a list and has no loop. A tape would keep the whole list for each call, so there eager code is quicker.
  bool is_list_step = false;
  std::vector<HostCall> host_calls;
  std::vector<Handover> handovers;
  /// Whether nothing can change an input before the run is over, and no input can be changed in place.
  bool only_reads_inputs = false;
  /// It reads memory that may have changed when a gradient runs it again.
  bool bars_gradients = false;
  /// Takes the first results.
  std::optional<TreeStructure> result;
  /// The rest of the results go to the caller's objects.
  std::vector<ir::Destination> destinations;
  std::size_t result_count = 0;

  std::size_t nodes = 0;  ///< As traced.
  Device device = cpu;
  std::string_view backend;
  std::unique_ptr<backends::Executable> executable;
  std::optional<DirectCall> direct;
  /// Null if no result can have a gradient.
  std::shared_ptr<const autodiff::Pullback> pullback;
};

using Twin = staging::Callback<void>;

/// The first step of `trace_call`. It fills in all of `call` that does not come from compiling.
std::unique_ptr<ir::Graph> trace_graph(const staging::Definition& function, std::span<const staging::Root> arguments,
                                       Twin twin, Signature& signature, Specialisations& specialisations,
                                       TracedCall& call);

/// Traces, optimises and compiles. Leaves `signature` holding the call's objects. `specialisations` says
/// which sizes to leave open, and learns which could not be. Without a `backend`, its tensors choose one.
std::shared_ptr<const TracedCall> trace_call(const staging::Definition& function,
                                             std::span<const staging::Root> arguments, Twin twin, Signature& signature,
                                             Specialisations& specialisations, backends::Backend* backend);

}  // namespace graph::trace
