#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "backends/backend.h"
#include "backends/cuda/codegen/launches.h"
#include "backends/cuda/driver/memory.h"
#include "backends/cuda/shared_programs.h"

namespace graph::backends::gpu {

/// The ways to run control flow, fastest first.
enum class Way : std::uint8_t { kernel, grid, graph, host };

/// A graph without open types as kernels and launches: what all of its runs share.
struct Compiled {
  /// Takes the fastest way that it can, unless one is `wanted`. Without `shared` programs it has one of its own. Needs
  /// a `Current`.
  Compiled(std::unique_ptr<ir::Graph> graph, std::optional<Way> wanted, SharedPrograms* shared);
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;

  plan::Plan plan;
  Places places;
  Listing listing;
  Launches launches;
  Way way = Way::kernel;
  Route route;
  std::size_t arena_bytes = 0;
  Memory constants;
  SharedPrograms::Use program;
  /// The inputs that cuBLAS reads.
  std::set<std::size_t> factors;
  std::map<std::size_t, CUfunction> kernels;
};

/// What `GRAPH_CUDA_ROUTE` asks for. Throws `Error` for an unknown name.
std::optional<Way> wanted_way();
std::string_view name_of(Way way);

}  // namespace graph::backends::gpu
