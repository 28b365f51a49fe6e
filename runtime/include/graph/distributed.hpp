// Collectives among the processes of a job that `mpirun` or `srun` started. Without a launcher the job has one process.
// They are ordered effects, take a tensor or a tree, and have gradients.
#pragma once

#include <cstddef>
#include <initializer_list>

#include "graph/graph.hpp"

namespace graph::distributed {

/// Where a collective is called, for its errors.
struct CallSite {
  static constexpr CallSite here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }

  const char* file;
  int line;
};

namespace detail {

enum class Operation : unsigned { all_sum, all_max, all_min, all_gather, broadcast, send_receive };

void use_communicator(const void* communicator, std::size_t bytes);

/// Replaces the leaves by the results. `peers` are the ranks that the operation names.
void communicate(Operation operation, const graph::detail::Leaves& leaves, std::initializer_list<Tensor> peers,
                 CallSite site);

template <class Way = graph::detail::EagerWay, class Tree>
auto communicated(Operation operation, const Tree& x, std::initializer_list<Tensor> peers, CallSite site = {}) {
  typename Way::template Box<graph::detail::TensorOr<Tree>> result(graph::detail::as_tree(x));
  communicate(operation, graph::detail::leaves_of<Way>(result.object), peers, site);
  return result;
}

}  // namespace detail

/// This process's number, from 0.
int rank();
/// The number of processes.
int size();

/// Has the job be the processes of an `MPI_Comm`. They all call this, before any other function here.
template <class Communicator>
void use_communicator(Communicator communicator) {
  detail::use_communicator(static_cast<const void*>(&communicator), sizeof(Communicator));
}

/// The elementwise sum over all processes. Booleans are counted.
template <class Tree>
graph::detail::TensorOr<Tree> all_sum(const Tree& x, CallSite site = CallSite::here()) {
  return detail::communicated(detail::Operation::all_sum, x, {}, site).object;
}

template <class Tree>
graph::detail::TensorOr<Tree> all_max(const Tree& x, CallSite site = CallSite::here()) {
  return detail::communicated(detail::Operation::all_max, x, {}, site).object;
}

template <class Tree>
graph::detail::TensorOr<Tree> all_min(const Tree& x, CallSite site = CallSite::here()) {
  return detail::communicated(detail::Operation::all_min, x, {}, site).object;
}

/// Every process's `x`, stacked in the order of their ranks.
template <class Tree>
graph::detail::TensorOr<Tree> all_gather(const Tree& x, CallSite site = CallSite::here()) {
  return detail::communicated(detail::Operation::all_gather, x, {}, site).object;
}

/// The root's `x`. The others' must have the same dtypes and shapes.
template <class Tree>
graph::detail::TensorOr<Tree> broadcast(const Tree& x, int root, CallSite site = CallSite::here()) {
  return detail::communicated(detail::Operation::broadcast, x, {root}, site).object;
}

/// Sends `x` to one rank, and gives what another sent. A rank of -1 skips that half, and receives zeros.
template <class Tree>
graph::detail::TensorOr<Tree> send_receive(const Tree& x, int to, int from, CallSite site = CallSite::here()) {
  return detail::communicated(detail::Operation::send_receive, x, {to, from}, site).object;
}

}  // namespace graph::distributed
