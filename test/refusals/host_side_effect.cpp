// What would happen once, while the graph is built.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <graph/graph.hpp>
#include <iostream>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <variant>
#include <vector>
using graph::Tensor;

std::vector<Tensor> history;
std::string log_text;
std::atomic<int> hits;
std::mutex mutex;
std::mt19937 engine;
const Tensor* latest;
std::unique_ptr<Tensor> owned;

#define LOG(x) std::cerr << (x) << std::endl

template <class Container>
void append(Container& to, const Tensor& x) {
  to.push_back(x);  // noted: the change
}
void remember(const Tensor& x) { append(history, x); }  // noted: the call chain
void show(std::ostream& out, const Tensor& x) { out << x; }

[[graph::function]] void each_kind(const Tensor& x, std::vector<Tensor>& out) {
  std::cout << "x is " << x << '\n';  // refused: graph-host-side-effect
  // says: the stream 'std::cout' would be used once, while the graph is built, not on each call; use graph::print
  std::cout << "one cause"  // refused: graph-host-side-effect
            << " on two lines" << std::endl;
  LOG(x);              // refused: graph-host-side-effect
  show(std::cout, x);  // refused: graph-host-side-effect
  std::printf("x");    // refused: graph-host-side-effect
  // says: 'printf' would do its input or output once
  const std::ofstream file("x");     // refused: graph-host-side-effect
  std::filesystem::exists("x");      // refused: graph-host-side-effect
  graph::load_npy("x");              // refused: graph-host-side-effect
  save_npy("x", x);                  // refused: graph-host-side-effect
  graph::load_safetensors("x");      // refused: graph-host-side-effect
  graph::save_safetensors("x", {});  // refused: graph-host-side-effect
  graph::as_span<float>(x);          // refused: graph-host-side-effect
  std::time(nullptr);                // refused: graph-host-side-effect
  // says: 'time' would read the clock once
  std::chrono::system_clock::now();  // refused: graph-host-side-effect
  std::rand();                       // refused: graph-host-side-effect
  // says: 'rand' would draw once, while the graph is built
  std::normal_distribution<>()(engine);  // refused: graph-host-side-effect
  // says: 'engine' would draw once
  std::random_device()();  // refused: graph-host-side-effect
  hits.load();             // refused: graph-host-side-effect
  // says: would deal with other threads once
  const std::lock_guard lock(mutex);  // refused: graph-host-side-effect
  std::this_thread::yield();          // refused: graph-host-side-effect
  std::getenv("HOME");                // refused: graph-host-side-effect
  // says: 'getenv' would act on the process
  graph::run_eagerly(true);  // refused: graph-host-side-effect
  history.clear();           // refused: graph-host-side-effect
  // says: 'history' outlives the call, and would be changed once
  log_text += "x";                // refused: graph-host-side-effect
  log_text = "x";                 // refused: graph-host-side-effect
  latest = &x;                    // refused: graph-host-side-effect
  auto taken = std::move(owned);  // refused: graph-host-side-effect
  remember(x);                    // refused: graph-host-side-effect
  append(out, x);                 // refused: graph-host-side-effect
  if (x > 0) out.clear();         // refused: graph-host-side-effect
  if (x > 1) std::exit(1);        // refused: graph-host-side-effect
  const auto grow = [&] {
    out.push_back(x);  // refused: graph-host-side-effect
  };
  grow();
}

[[graph::function]] void indirectly() {
  std::ostream mirror(std::cout.rdbuf());  // refused: graph-host-side-effect
  std::make_unique<std::ofstream>("x");    // refused: graph-host-side-effect
  std::vector<int> numbers(3);
  std::generate(numbers.begin(), numbers.end(), std::rand);  // refused: graph-host-side-effect
}

[[graph::function]] void calls_refused(const Tensor& x) {
  std::vector<Tensor> mine;
  append(mine, x);
  each_kind(x, mine);
}

// The library reaches a visitor of two variants through a table.
struct Loud {
  void operator()(int a, int b) const { std::printf("%d", a + b); }  // noted: the output
};
[[graph::function]] void visits(std::variant<int> a, std::variant<int> b) {
  std::visit(Loud(), a, b);  // refused: graph-host-side-effect
}
