#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "graph/staging/dispatch.hpp"
#include "ir/dims.h"

namespace graph::trace {

class Recursion;
class Scope;

inline constexpr std::size_t kMaxUnrolledTrips = 200'000;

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

/// The statements that a trace is inside, and what leaving them involves.
struct ControlState {
  std::vector<Scope*> scopes;
  Scope* leaving_to = nullptr;  ///< The target of the `break`, `continue` or `return` that is under way.

  std::vector<Cleanup> cleanups;
  std::size_t unwindings = 0;                      ///< How many `throw`s are tracing their destructors.
  std::vector<const void*> reads_while_unwinding;  ///< The leaves and containers that those have read.

  std::vector<Recursion*> recursions;
  std::vector<LoopPass> loop_passes;
  std::unordered_map<std::uint64_t, std::vector<CarriedBefore>> carried_before;
  std::optional<std::uint64_t> testing_loop;  ///< The staged loop whose condition is being traced.
  std::size_t unrolled_trips = 0;
};

}  // namespace graph::trace
