// What ten times the work costs in time and memory, and what an open size costs against a fixed one.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <graph/graph.hpp>
#include <limits>

using graph::Tensor;
using graph::TensorList;

[[graph::function]] Tensor loop_gradient(const Tensor& x, int trips) {
  const auto loss = [&](Tensor y) {
    for (int i = 0; i < trips; ++i) y = sin(y) + x;
    return sum(y);
  };
  return grad(loss, x);
}

Tensor pushed(const Tensor& x, int trips) {
  TensorList list{x};
  for (int i = 0; i < trips; ++i) list.push_back(sin(list.back()) + x);
  return sum(stack(list));
}

[[graph::function]] Tensor pushes(const Tensor& x, int trips) { return pushed(x, trips); }
[[graph::function]] Tensor list_gradient(const Tensor& x, int trips) {
  return grad([&](const Tensor& y) { return pushed(y, trips); }, x);
}
[[graph::function]] void push_one(TensorList& list, const Tensor& x) { list.push_back(x); }

/// The host needs the shape, so each size gets its own trace.
[[graph::function]] Tensor smoothed(Tensor x) {
  const graph::Shape shape = x.shape();
  for (int sweep = 0; sweep < 10; ++sweep) {
    x = (x + narrow(narrow(pad(x, 1), 0, 0, shape[0]), 1, 2, shape[1])) / 2;
    x = softmax(x - mean(x, 0));
  }
  return sum(x);
}

enum class Work : std::uint8_t { rows, softmax, layer, gram, scores };

Tensor perform(Work work, const Tensor& x) {
  if (work == Work::softmax) return softmax(x * 2 - mean(x, 0));
  if (work == Work::layer) return tanh(matmul(x, graph::eye(64) + 1));
  if (work == Work::gram) return matmul(transpose(x), x);
  if (work == Work::scores) return matmul(softmax(matmul(x, transpose(x)) / 8), x);
  Tensor state = x[0];
  for (const Tensor& row : x) state = maximum(0.5 * state, row);
  return state;
}

[[graph::function]] Tensor with_fixed_rows(Work work, const Tensor& x) { return perform(work, x); }
[[graph::function]] Tensor with_open_rows(Work work, const Tensor& x) {
  open_size(x);
  return perform(work, x);
}
[[graph::function]] Tensor with_all_open(Work work, const Tensor& x) {
  open_size(x, 0);
  open_size(x, 1);
  return perform(work, x);
}

namespace {

double least_milliseconds(int runs, const std::function<void()>& work) {
  double least = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    least =
        std::min(least, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return least;
}

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

/// In a process of its own, since the peak of memory never falls.
bool scale(const char* name, const std::function<void(int)>& work) {
  constexpr int kTrips = 200'000;
  std::fflush(stdout);
  if (fork() == 0) {
    for (const int trips : {10, 20}) work(trips);
    const double base = peak_megabytes();
    const double time = least_milliseconds(3, [&] { work(kTrips); }), memory = peak_megabytes() - base;
    const double more_time = least_milliseconds(3, [&] { work(10 * kTrips); });
    std::printf("%-24s %7.1f ms %6.1f MB %9.1fx %7.1fx\n", name, time, memory, more_time / time,
                (peak_megabytes() - base) / memory);
    std::fflush(stdout);
    std::_Exit(0);
  }
  int status = 1;
  return wait(&status) > 0 && status == 0;
}

void compare(const char* name, Work work) {
  graph::Generator random(1);
  const Tensor x = normal(random, {1000, 64});
  const double fixed = least_milliseconds(200, [&] { with_fixed_rows(work, x); });
  const double open = least_milliseconds(200, [&] { with_open_rows(work, x); });
  const double all_open = least_milliseconds(200, [&] { with_all_open(work, x); });
  const double eager = least_milliseconds(20, [&] { perform(work, x); });
  std::printf("%-24s %7.0f us %8.2fx %8.2fx %8.1fx\n", name, fixed * 1000, open / fixed, all_open / fixed,
              eager / fixed);
}

}  // namespace

int main() {
  const Tensor x = graph::linspace(0, 1, 16);
  std::printf("%-24s %20s %19s\n", "", "200,000 of them", "ten times as many");
  const auto by_calls = [&](int trips) {
    TensorList list;
    for (int i = 0; i < trips; ++i) push_one(list, x);
  };
  const bool ran = scale("gradient of a loop", [&](int trips) { loop_gradient(x, trips); }) &&
                   scale("pushes", [&](int trips) { pushes(x, trips); }) &&
                   scale("gradient through pushes", [&](int trips) { list_gradient(x, trips); }) &&
                   scale("one push a call", by_calls) &&
                   scale("rows of a stencil", [](int rows) { smoothed(graph::ones({rows, 64})); });
  std::printf("\n%-24s %10s %9s %9s %9s\n", "on f32[1000, 64]", "fixed", "rows open", "all open", "eager");
  compare("loop over rows", Work::rows);
  compare("softmax", Work::softmax);
  compare("dense layer", Work::layer);
  compare("transpose(x) times x", Work::gram);
  compare("attention", Work::scores);
  return ran ? 0 : 1;
}
