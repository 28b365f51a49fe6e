#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "ir/collective.h"

namespace graph::backends::mpi {

/// Prints the message and ends this process at once, with a status that has the launcher end the others.
[[noreturn]] void end_job(const std::string& message);

/// A thread that ends the job when one wait lasts longer than `GRAPH_COLLECTIVE_TIMEOUT`. MPI's own calls have no
/// limit. It is never destroyed.
class Watchdog {
 public:
  /// Throws `Error` for a bad setting.
  Watchdog();

  /// Times a wait for as long as it lives. Only one may.
  class Watch {
   public:
    /// Without a collective, the wait is for the job to start.
    explicit Watch(Watchdog& watchdog, const ir::Collective* collective = nullptr);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { watchdog_.advance(); }

   private:
    Watchdog& watchdog_;
  };

 private:
  void advance() { phase_.store(phase_.load(std::memory_order_relaxed) + 1, std::memory_order_release); }
  [[noreturn]] void patrol(double limit) const;

  std::atomic<std::uint64_t> phase_{0};  ///< Odd during a wait.
  std::atomic<const char*> file_{nullptr};
  std::atomic<int> line_{0};
  std::atomic<ir::Collective::Kind> kind_{};
};

}  // namespace graph::backends::mpi
