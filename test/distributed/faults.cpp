// Commits the fault that its argument names. A comment marks each line that an error must name.
#include <unistd.h>

#include <csignal>
#include <graph/distributed.hpp>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>

#include "core/parallel_for.h"

using graph::Tensor;
using namespace graph::distributed;

namespace {

int calls = 0;

[[graph::function]] Tensor total(const Tensor& x) {
  ++calls;
  return all_sum(x);  // total
}

[[graph::function]] Tensor passed_on(const Tensor& x) {
  return send_receive(x, (rank() + 1) % size(), (rank() + size() - 1) % size());  // passed_on
}

[[graph::function]] Tensor from_root(const Tensor& x, int root) {
  return broadcast(x, root);  // from_root
}

void attempt(const auto& action) {
  try {
    action();
    std::cout << "no error\n";
  } catch (const graph::Error& error) {
    std::cout << error.what() + std::string("\n");
  }
}

/// Each leaves the job able to go on.
void disagree() {
  const bool is_odd_one = rank() == size() - 1;
  const Tensor x = graph::ones({2, 3});
  attempt([&] { total(is_odd_one ? transpose(x) : x); });
  attempt([&] { total(is_odd_one ? astype(x, graph::i32) : x); });
  attempt([&] { total(is_odd_one ? graph::ones({100000}) : x); });
  attempt([&] { is_odd_one ? all_max(x) : total(x); });
  attempt([&] { from_root(x, is_odd_one ? 1 : 0); });
  attempt([&] { all_sum(std::map<std::string, Tensor>{{is_odd_one ? "a" : "b", x}}); });  // keys
  attempt([&] { passed_on(rank() == 0 ? x : graph::ones({50000 * rank()})); });
  attempt([&] { from_root(x, size()); });
  attempt([&] { graph::trace(total, x); });
  const int before = calls;
  std::cout << "then " + std::to_string(sum(total(x)).item<int>()) + " after " + std::to_string(before) + " calls\n";
}

void commit(const std::string& fault) {
  const Tensor x = graph::ones({2});
  total(x);
  if (rank() == 0) {
    if (fault == "waits_for_message") passed_on(x);
    if (fault == "differentiates") graph::grad([](const Tensor& y) { return sum(total(y)); }, x);
  } else {
    if (fault == "throws" || fault == "catches") throw std::runtime_error("rank 1 gives up");
    if (fault == "is_killed") (void)std::raise(SIGKILL);
    if (fault == "returns") return;
    if (fault == "hangs") pause();
    if (fault == "differentiates") {
      attempt([&] { total(x); });
      attempt([&] { total(x); });
      pause();  // So that it is rank 0 that ends the job.
    }
  }
  total(x);
  std::cout << "survived\n";
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string fault = argv[1];
  if (fault == "disagrees") {
    disagree();
  } else if (fault == "counts_threads") {
    std::cout << std::to_string(graph::parallel::thread_count()) + " threads\n";
  } else if (fault != "catches") {
    commit(fault);
  } else {
    try {
      commit(fault);
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      return 3;
    }
  }
}
