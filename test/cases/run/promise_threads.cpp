// A call leaves alone what other threads are using, and lives with a thread's small stack and its cancellation.
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <graph/graph.hpp>
#include <thread>
#include <vector>
using graph::print, graph::Tensor;

struct Agent {
  Tensor w = 2;
  std::vector<Tensor> replay{1};
  [[graph::function]] Tensor predict(const Tensor& x) const { return w * x; }
  [[graph::function]] Tensor newest() const { return replay.back(); }
};

void unread_member() {
  Agent agent;
  print(agent.newest());
  std::thread writer([&] {
    for (int k = 0; k < 3000; ++k) agent.replay = std::vector<Tensor>(1 + k % 3 * 9, graph::zeros({3}));
  });
  Tensor result;
  for (int k = 0; k < 30000; ++k) result = agent.predict(3);
  writer.join();
  print(result);
}

[[graph::function]] Tensor depth(const Tensor& x, int n) { return n == 0 ? x : depth(x + 1, n - 1); }

void small_stack() {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 512 << 10);
  pthread_t thread;
  pthread_create(&thread, &small, [](void*) -> void* { return print(depth(0, 600)), nullptr; }, nullptr);
  pthread_join(thread, nullptr);
}

std::atomic<bool> is_serving = false;
[[graph::function]] void serve(const Tensor& x, int& requests) {
  while (x > 0) {
    requests = 1;
    graph::host_call([] {
      is_serving = true;
      pause();
    });
  }
}

void cancellation() {
  struct Farewell {
    ~Farewell() { print("unwound"); }
  };
  int requests = 0;
  std::thread server([&] {
    const Farewell farewell;
    serve(1, requests);
  });
  while (!is_serving) std::this_thread::yield();
  pthread_cancel(server.native_handle());
  server.join();
  print("joined", requests);
}

int main() {
  unread_member();
  small_stack();
  cancellation();
}
