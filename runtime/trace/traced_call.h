#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backends/backend.h"
#include "graph/staging/dispatch.hpp"
#include "trace/blueprint.h"
#include "trace/direct_call.h"
#include "trace/flat_arguments.h"
#include "trace/guards.h"
#include "trace/host_call.h"
#include "trace/moves.h"
#include "trace/open_sizes.h"
#include "trace/signature.h"

namespace graph::autodiff {
class Pullback;
}

namespace graph::trace {

class Pins;

/// An object that a call makes in an empty holder of the caller's.
struct Creation {
  std::size_t globals_before;  ///< How many the trace had reached.
  Anchor holder;
  staging::Filling filling;
  Copy value;
};

/// A complete trace, compiled, with the calls that it serves and how to run it on them.
struct TracedCall {
  /// `signature` holds the arguments, and gains the globals that the trace reached and the objects that it makes.
  bool serves(Signature& signature) const;
  /// Whether a call's key starts as this trace needs.
  bool admits(std::span<const std::uint64_t> start) const;

  /// The arguments' part, and then the parts of the globals and creations, in the order of the trace.
  std::vector<std::uint64_t> key;
  std::size_t argument_key_size = 0;
  /// For each leaf, where its dimensions are in the key, and how many it has.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> shapes_in_key;
  std::vector<OpenSize> open_sizes;
  /// For each of those, in the key's order: where it is there, and where the first of its group is.
  std::vector<std::pair<std::size_t, std::size_t>> open_in_key;
  std::vector<staging::Root> globals;
  std::vector<Creation> creations;
  std::vector<Anchor> anchors;
  Guards guards;
  /// Lets a call skip its walk, if the trace needs no more of a signature than the arguments' own leaves.
  std::optional<FlatArguments> flat;

  std::vector<std::size_t> input_leaves, written_leaves;
  /// Leaves that a run takes from the caller, to change them in place.
  std::vector<std::size_t> taken_leaves;
  std::vector<HostCall> host_calls;
  std::vector<Emptied> emptied;
  /// Whether nothing can change an input before the run is over, and no input can be changed in place.
  bool only_reads_inputs = false;
  /// Takes the first results.
  std::optional<Blueprint> result;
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
                                       Twin twin, Signature& signature, Pins& pins, TracedCall& call);

/// Traces, optimises and compiles. Leaves `signature` holding the arguments and the globals reached. `pins` says
/// which sizes to leave open, and learns which could not be. Without a `backend`, its tensors choose one.
std::shared_ptr<const TracedCall> trace_call(const staging::Definition& function,
                                             std::span<const staging::Root> arguments, Twin twin, Signature& signature,
                                             Pins& pins, backends::Backend* backend);

}  // namespace graph::trace
