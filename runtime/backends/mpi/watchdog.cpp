#include "backends/mpi/watchdog.h"

#include <pthread.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "core/launcher.h"
#include "core/raise.h"
#include "graph/error.hpp"

namespace graph::backends::mpi {
namespace {

constexpr double kDefaultSeconds = 1800;

double time_limit() {
  const char* setting = std::getenv("GRAPH_COLLECTIVE_TIMEOUT");
  const std::string_view text = setting != nullptr ? setting : "";
  if (text.empty()) return kDefaultSeconds;
  double seconds = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (failure == std::errc() && end == text.data() + text.size() && seconds > 0) return seconds;
  throw Error(detail::concatenate("GRAPH_COLLECTIVE_TIMEOUT is '", text, "', but must be a number of seconds above 0"));
}

}  // namespace

void end_job(const std::string& message) {
  (void)std::fprintf(stderr, "%s\n", message.c_str());
  (void)std::fflush(stdout);
  std::_Exit(EXIT_FAILURE);
}

Watchdog::Watchdog() {
  const double limit = time_limit();
  // The program's signals are not for this thread, which inherits this mask.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(&Watchdog::patrol, this, limit).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Watchdog::Watch::Watch(Watchdog& watchdog, const ir::Collective* collective) : watchdog_(watchdog) {
  if (collective != nullptr) {
    watchdog.file_.store(collective->location.file, std::memory_order_relaxed);
    watchdog.line_.store(collective->location.line, std::memory_order_relaxed);
    watchdog.kind_.store(collective->kind, std::memory_order_relaxed);
  }
  watchdog.advance();
}

void Watchdog::patrol(double limit) const {
  // It counts its naps and asks no clock, so the time for which a job is suspended does not count.
  const double nap = std::min(limit / 8, 1.0);
  double waited = 0;
  for (std::uint64_t seen = 0; waited < limit;) {
    std::this_thread::sleep_for(std::chrono::duration<double>(nap));
    const std::uint64_t phase = phase_.load(std::memory_order_acquire);
    waited = phase == seen && phase % 2 == 1 ? waited + nap : 0;
    seen = phase;
  }
  const std::string place = file_ != nullptr
                                ? detail::concatenate(file_.load(), ':', line_.load(), ": ", name_of(kind_), ": ")
                                : "joining the MPI job: ";
  end_job(detail::concatenate(place, "rank ", detail::launch().value_or(detail::Launch()).rank,
                              " has waited for the others for ", limit,
                              " s, so the job ends; GRAPH_COLLECTIVE_TIMEOUT sets that limit"));
}

}  // namespace graph::backends::mpi
