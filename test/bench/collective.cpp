// Times a scalar `all_sum` in a graph's loop beside a bare `MPI_Allreduce`. `distributed.py` starts it.
#include <mpi.h>

#include <algorithm>
#include <graph/distributed.hpp>
#include <iostream>
#include <vector>

using graph::Tensor;

namespace {

constexpr int kTrips = 20'000, kRuns = 51;

[[graph::function]] Tensor in_graph(Tensor x, int trips) {
  for (int trip = 0; trip < trips; ++trip) x = graph::distributed::all_sum(x) * 0.25 + 1;
  return x;
}

double bare(double x, int trips) {
  for (int trip = 0; trip < trips; ++trip) {
    double sum = 0;
    MPI_Allreduce(&x, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    x = sum * 0.25 + 1;
  }
  return x;
}

double median_microseconds(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2] / kTrips * 1e6;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const Tensor one = graph::ones({}, graph::f64);
  if (in_graph(one, 10).item<double>() != bare(1, 10)) MPI_Abort(MPI_COMM_WORLD, 1);
  std::vector<double> ours, theirs;
  for (int run = 0; run < kRuns; ++run) {
    const double start = MPI_Wtime();
    in_graph(one, kTrips);
    const double middle = MPI_Wtime();
    bare(1, kTrips);
    ours.push_back(middle - start);
    theirs.push_back(MPI_Wtime() - middle);
  }
  if (graph::distributed::rank() == 0)
    std::cout << median_microseconds(ours) << ' ' << median_microseconds(theirs) << '\n';
  MPI_Finalize();
}
