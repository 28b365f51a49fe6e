// A program that runs MPI itself. With an argument it splits the job into even and odd ranks.
#include <mpi.h>

#include <graph/distributed.hpp>
#include <iostream>
#include <string>
#include <vector>

namespace job = graph::distributed;

namespace {

int reductions = 0;

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): it stands in front of MPI's own, to count the calls.
int MPI_Allreduce(const void* sent, void* received, int count, MPI_Datatype type, MPI_Op op, MPI_Comm communicator) {
  ++reductions;
  return PMPI_Allreduce(sent, received, count, type, op, communicator);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc > 1) {
    MPI_Comm half{};
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    job::use_communicator(half);
    MPI_Comm_free(&half);
  }
  // Asking waits for nobody.
  if (rank == 0) job::size();
  MPI_Barrier(MPI_COMM_WORLD);

  const std::vector tree(100, graph::full({100}, rank, graph::f32));
  const int total = job::all_sum(tree).back()[0].item<int>();
  std::cout << std::to_string(rank) + " is " + std::to_string(job::rank()) + " of " + std::to_string(job::size()) +
                   ", sum " + std::to_string(total) + " in " + std::to_string(reductions) + '\n';
  MPI_Finalize();
  try {
    job::all_sum(1);
  } catch (const graph::Error& error) {
    if (rank == 0) std::cout << error.what() + std::string("\n");
  }
}
