#pragma once

#include <span>

#include "backends/mpi/channel.h"

namespace graph::backends::mpi {

/// Performs collectives, one at a time. Tensors that are too large to ride along with the agreement go to MPI's own
/// collectives after it.
class Collectives {
 public:
  Collectives(MPI_Comm communicator, int rank) : channel_(communicator), rank_(rank) {}

  void perform(const Collective& collective, std::span<const Array> operands, std::span<Array> results);
  void end() { channel_.end(); }

 private:
  void gather(const Call& call, std::span<Array> results);
  void broadcast(const Call& call, std::span<Array> results);
  void reduce(const Call& call, std::span<Array> results);

  Channel channel_;
  Packing packing_;
  int rank_;
};

}  // namespace graph::backends::mpi
