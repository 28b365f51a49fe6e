// Keeps threads from initialising a static local twice, and from seeing one that is half made.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "graph/staging/state.hpp"

namespace graph::trace {

bool is_set(staging::OnceFlag& flag);

/// A thread's right to initialise a static local.
class OnceClaim {
 public:
  /// Nothing if the static is initialised or claimed. With `calls_host_first`, the user's code runs before the static's
  /// declaration is reached, and may wait for another thread.
  static std::optional<OnceClaim> try_take(staging::OnceFlag& flag, bool calls_host_first);
  /// Waits until nobody has the claim. Returns false at once if that might never happen.
  static bool wait_for(const staging::OnceFlag& flag);

  OnceClaim(OnceClaim&& other) noexcept : flag_(std::exchange(other.flag_, nullptr)) {}
  OnceClaim& operator=(OnceClaim&&) = delete;
  ~OnceClaim() { release(false); }

  void release(bool is_initialised);

 private:
  explicit OnceClaim(staging::OnceFlag& flag) : flag_(&flag) {}

  staging::OnceFlag* flag_;
};

/// Abandons a trace that met a static local which another call has claimed. The call waits, and starts again.
struct ClaimedElsewhere {
  const staging::OnceFlag& flag;
  std::string error;  ///< For when it cannot wait.
};

/// Why a call cannot wait for a claim.
inline constexpr const char* kClaimedBeforeHostCall =
    " is being initialised by a graph function that runs a host_call first; declare it before the host_call";

}  // namespace graph::trace
