// compare FOLDER times compiled objects on one thread: the Kalman filter against Eigen, and each workload against the
// JIT. A figure is the median of rounds in which the rivals take turns. The folder gets the objects.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <stdexcept>

#include "by_eigen.h"
#include "native.h"
#include "portable.h"
#include "samples/kalman/filter.hpp"
#include "support/workloads.h"

namespace {

using graph::Tensor;
using Rivals = std::vector<std::function<void()>>;

constexpr int kRounds = 15, kTrips = 50;
constexpr double kSecondsEach = 0.02;

double seconds_for(const std::function<void()>& call, long times) {
  const std::clock_t start = std::clock();
  for (long i = 0; i < times; ++i) call();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// Of one call of each, in microseconds of CPU time.
std::vector<double> medians(const Rivals& rivals) {
  for (const auto& each : rivals) each();
  long times = 1;
  while (seconds_for(rivals[0], times) < kSecondsEach / 2) times *= 2;
  std::vector<std::array<double, kRounds>> rounds(rivals.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < rivals.size(); ++i) rounds[i][round] = seconds_for(rivals[i], times) / times * 1e6;
  }
  std::vector<double> found;
  for (auto& each : rounds) found.push_back((std::ranges::sort(each), each[kRounds / 2]));
  return found;
}

void require(bool holds, const std::string& fault) {
  if (!holds) throw std::runtime_error(fault);
}

void compare_filters() {
  alignas(64) static std::array<char, NATIVE_STATE_SIZE> native;
  alignas(64) static std::array<char, PORTABLE_STATE_SIZE> portable;
  native_init(native.data());
  portable_init(portable.data());
  const std::vector<double> z{1, 2, 3, 4, 5, 6};
  const Tensor reading = graph::tensor(z);
  std::array<std::array<double, Filter::kStates>, 3> estimates{};
  Filter filter;
  const Rivals rivals{[&] { tick_by_eigen(z.data(), estimates[0].data()); },
                      [&] { native_run(native.data(), z.data(), estimates[1].data()); },
                      [&] { portable_run(portable.data(), z.data(), estimates[2].data()); },
                      [&] { filter.tick(reading); }};
  for (int tick = 0; tick < kTrips; ++tick) std::ranges::for_each(rivals, [](const auto& each) { each(); });
  for (const auto& each : estimates) require(std::abs(each[7] / estimates[0][7] - 1) < 1e-9, "the filters disagree");
  const std::vector<double> times = medians(rivals);
  std::printf("Kalman tick, us: Eigen %.2f, --cpu native %.2f, any CPU %.2f, JIT %.2f\n", times[0], times[1], times[2],
              times[3]);
}

/// Returns the object's time over the JIT's.
double compare_workload(const graph::test::Workload& workload) {
  const std::vector<Tensor> inputs = workload.inputs_on(graph::cpu), expected = workload.function.call(inputs);
  const graph::Graph traced = workload.function.trace(inputs);
  traced.save("f.graph");
  const std::string library = "./" + workload.name + ".so";
  const std::string command = "\"$GRAPHLIFT\" compile f.graph -o f --cpu native && cc -shared f.o -lm -o " + library;
  require(std::system(command.c_str()) == 0, command + " failed");  // NOLINT(bugprone-command-processor)
  void* const loaded = dlopen(library.c_str(), RTLD_NOW);
  require(loaded != nullptr, "cannot load " + library);
  void* const state = std::aligned_alloc(64, reinterpret_cast<std::size_t (*)()>(dlsym(loaded, "f_state_size"))());
  reinterpret_cast<void (*)(void*)>(dlsym(loaded, "f_init"))(state);

  std::vector<graph::detail::Array> arrays;
  for (const Tensor& each : inputs) arrays.push_back(graph::detail::take_elements("compare", each));
  for (const Tensor& each : expected) arrays.emplace_back(each.dtype(), each.shape());
  std::array<void*, 11> p{};
  for (std::size_t i = 0; i < arrays.size(); ++i) p.at(i) = arrays[i].mutable_data();
  using P = void*;
  const auto run = reinterpret_cast<int (*)(P, P, P, P, P, P, P, P, P, P, P, P)>(dlsym(loaded, "f_run"));
  int status = 0;
  const std::vector<double> times =
      medians({[&] { workload.function.call(inputs); },
               [&] { status |= std::apply([&](auto... each) { return run(state, each...); }, p); }});
  require(status == 0, workload.name + " failed");
  std::free(state);
  std::printf("%-12s JIT %10.2f us, object %10.2f us, ratio %.2f\n", workload.name.c_str(), times[0], times[1],
              times[1] / times[0]);
  return times[1] / times[0];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  setenv("GRAPH_THREADS", "1", 1);
  setenv("GRAPHLIFT", GRAPHLIFT, 1);
  std::filesystem::current_path(argv[1]);
  compare_filters();
  double logarithms = 0, count = 0;
  for (const graph::test::Workload& workload : graph::test::workloads(1, kTrips)) {
    const double ratio = compare_workload(workload);
    // That one measures only the cost of calling, which an object does not have.
    if (workload.name == "call") continue;
    logarithms += std::log(ratio);
    ++count;
  }
  std::printf("Geometric mean of the ratios, without `call`: %.2f\n", std::exp(logarithms / count));
}
