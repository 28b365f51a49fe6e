// `GRAPH_PROFILE`: the calls of a graph function take turns to run as a graph and eagerly, and are timed.
#pragma once

#include <chrono>
#include <span>
#include <string>

#include "graph/staging/dispatch.hpp"
#include "ir/graph.h"

namespace graph::profile {

using Clock = std::chrono::steady_clock;
struct Tally;

bool is_profiling();

}  // namespace graph::profile

/// One timed call. Graph functions that it calls go the same way, and count as part of it.
struct graph::staging::Visit::ProfiledCall {
  explicit ProfiledCall(const Function& function);
  ProfiledCall(const ProfiledCall&) = delete;
  ProfiledCall& operator=(const ProfiledCall&) = delete;
  ~ProfiledCall();

  /// This thread's, if it has one and the function is the one that it times.
  static ProfiledCall* of(const Definition& function);
  static constinit thread_local ProfiledCall* current [[gnu::tls_model("initial-exec")]];

  void note_trace(const std::string& argument, const std::string& reason, profile::Clock::time_point began);
  /// Whether the function has not been rehearsed yet. It is true once.
  bool wants_rehearsal();
  /// Keeps a picture of the graph as traced, and runs it op by op without its effects.
  void rehearse(const ir::Graph& graph, std::span<const ir::Array> inputs);

  const Definition& function;
  profile::Tally& tally;
  bool runs_graph;
  profile::Clock::duration excluded{}, rehearsing{};
  profile::Clock::time_point start = profile::Clock::now();
};
