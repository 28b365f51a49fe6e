// What host_call and trace_time run is plain C++, but for writing what the graph function uses.
#include <cstdio>
#include <functional>
#include <graph/graph.hpp>
#include <iostream>
#include <memory>
#include <string>
#include <vector>
using graph::Tensor, graph::host_call, graph::trace_time;

double rate = 1;
int traces;
std::vector<float> history;
graph::Variable total(0);
struct Stats {
  int count = 0;
  Tensor scale;
  std::vector<std::string> lines;
} stats;

void upload(const Tensor& x);
void record(const Tensor& x) {
  try {
    for (const float value : x.to_vector<float>()) history.push_back(value);
  } catch (const graph::Error&) {
    std::puts("failed");
  }
  upload(x);
}
void decay() { rate /= 2; }             // noted: the write
double current_rate() { return rate; }  // noted: the use
void decay_on_host() { host_call(decay); }
template <class F>
void on_host(F function, const Tensor& x) {
  host_call(function, x);
}
struct Logger {
  void operator()(const Tensor& x) { std::cout << ++lines << x; }
  int lines = 0;
};

struct Trainer {
  Stats train, test;
  Tensor weights;
  Logger logger;
  std::shared_ptr<Stats> shared;
  std::function<void(const Tensor&)> callback;

  [[graph::function]] Tensor accepted(const Tensor& x) {
    trace_time([&] { std::cout << "trace " << ++traces << rate; });
    trace_time(decay);
    host_call(record, x);
    host_call(&record, x);
    host_call(upload, x.item<int>());
    host_call(logger, x);
    host_call(callback, x);
    const auto named = [this](const auto& value) { train.lines.push_back(std::to_string(value.size())); };
    if (x > 0) host_call(named, x);
    on_host([](const Tensor& value) { graph::Variable(value).assign(std::rand()); }, x);  // refused: graph-unsupported
    host_call([&] {
      ++test.count;
      ++stats.count;
      shared->lines.emplace_back();
      const auto nested = [] { std::puts("nested"); };
      nested();
    });
    return x * weights * rate * train.count * stats.scale * shared->scale;
  }

  [[graph::function]] Tensor writes_what_is_read(const Tensor& x) {
    host_call([&](const Tensor& y) { weights = y; }, x);  // refused: graph-host-side-effect
    // says: 'weights' is written from a graph::host_call, but the graph has taken its value when the call starts
    decay_on_host();  // refused: graph-host-side-effect
    int n = 0;
    host_call([&](const Tensor& y) { n = y.item<int>(); }, x);  // refused: graph-host-side-effect
    host_call([] { total += 1; });                              // refused: graph-host-side-effect
    host_call([] { stats = {}; });                              // refused: graph-host-side-effect
    host_call([this] { ++test.count; });                        // refused: graph-host-side-effect
    host_call(record, x);                                       // refused: graph-host-side-effect
    host_call(logger, x);                                       // refused: graph-host-side-effect
    return weights * current_rate() * n * total * stats.scale * test.count * history.size() * logger.lines;
  }

  [[graph::function]] void also_called_directly(const Tensor& x) {
    const auto show = [](const Tensor& y) {
      std::cout << y;  // refused: graph-host-side-effect
    };
    host_call(show, x);
    show(x);
  }

  [[graph::function]] Tensor calls_refused(const Tensor& x) { return writes_what_is_read(x); }
};

int served = 0;
[[graph::function]] Tensor writes_from_host_value(const Tensor& x) {
  const Tensor ticket = graph::host_value(0, [] { return ++served; });  // refused: graph-host-side-effect
  return x * served + ticket;                                           // noted: the use
}
