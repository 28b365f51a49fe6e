#pragma once

#include <cstddef>
#include <span>

#include "ir/collective.h"

namespace graph::backends {

/// The processes of a job. The module `mpi` makes one, which lives until the process ends. Thread-safe.
class World {
 public:
  /// As `ir::Communicator`.
  virtual void perform(const ir::Collective& collective, std::span<const ir::Array> operands,
                       std::span<ir::Array> results) = 0;

  int rank = 0, size = 1;

 protected:
  ~World() = default;
};

/// What the module exports as `graphlift_world`. It takes the bytes of an `MPI_Comm`, or none for the whole job.
using WorldMaker = World* (*)(std::span<const std::byte> communicator);

/// Joins the job on first use. Throws `Error` when a launcher started this process and MPI cannot be loaded.
World& world();
/// Has `world` be the processes of an `MPI_Comm`. Throws `Error` once there is one.
void use_communicator(std::span<const std::byte> communicator);

}  // namespace graph::backends
