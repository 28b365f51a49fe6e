// Threads that reach a static local together initialise it once, from graph functions and from plain code alike.
#include <atomic>
#include <chrono>
#include <graph/graph.hpp>
#include <latch>
#include <thread>
#include <vector>
using graph::print, graph::Tensor;

std::atomic<int> initialisations = 0;

Tensor slowly(const Tensor& x) {
  graph::host_call([] {
    ++initialisations;
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  });
  return x * 2;
}

Tensor first_seen(const Tensor& x) {
  static const Tensor first = slowly(x);
  return first;
}

[[graph::function]] Tensor through_one(const Tensor& x) { return first_seen(x) + 0; }
[[graph::function]] Tensor through_another(const Tensor& x) { return first_seen(x) * 1; }

std::latch both_arrived(2);

// The host call after the declaration waits for the other thread, which must get past the static meanwhile.
[[graph::function]] Tensor meeting(const Tensor& x) {
  static const Tensor first = x + 1;
  graph::host_call([] { both_arrived.arrive_and_wait(); });
  return first;
}

bool all_agree(const std::vector<Tensor (*)(const Tensor&)>& functions) {
  std::vector<int> seen(functions.size());
  std::latch start(std::ssize(functions));
  std::vector<std::thread> threads;
  for (std::size_t i = 0; i < functions.size(); ++i) {
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      seen[i] = functions[i](static_cast<int>(i) + 1).item<int>();
    });
  }
  for (std::thread& thread : threads) thread.join();
  return seen[0] > 0 && seen == std::vector(seen.size(), seen[0]);
}

int main() {
  print(all_agree({through_one, through_another, through_one, first_seen, through_another, first_seen}));
  print(initialisations.load());
  print(all_agree({meeting, meeting}));
}
