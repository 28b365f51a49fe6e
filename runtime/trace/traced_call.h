#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backends/backend.h"
#include "graph/staging/dispatch.hpp"
#include "trace/guards.h"
#include "trace/signature.h"

namespace graph::trace {

/// A complete trace, compiled, with the calls that it serves and how to run it on them.
struct TracedCall {
  /// The arguments' part, and then the part of the globals that it reached, in this order.
  std::vector<std::uint64_t> key;
  std::size_t argument_key_size = 0;
  std::vector<staging::Root> globals;
  Guards guards;

  std::vector<std::size_t> input_leaves;
  /// An object with the result's structure.
  std::shared_ptr<const void> prototype;
  /// For each of its leaves, whether that is weak, or nothing for an empty tensor. The others are the first results.
  std::vector<std::optional<bool>> result_leaves;
  /// The rest of the results go to the caller's objects.
  std::vector<ir::Destination> destinations;
  std::size_t result_count = 0;

  std::size_t nodes = 0;  ///< As traced.
  std::unique_ptr<backends::Executable> executable;
};

using Twin = staging::Callback<std::shared_ptr<const void>>;

/// Traces, optimises and compiles. Leaves `signature` holding the arguments and the globals reached.
std::shared_ptr<const TracedCall> trace_call(const staging::Definition& function,
                                             std::span<const staging::Root> arguments, Twin twin, Signature& signature,
                                             backends::Backend& backend);

}  // namespace graph::trace
