// workloads results|save DIR [NAME...] writes DIR/NAME/out0.npy, ...; `save` adds in0.npy, ... and f.graph.
// workloads narrow DIR [NAME...] saves them at a quarter of the width.
// workloads allocations TRIPS prints how often a steady call of each allocates.
#include <algorithm>
#include <filesystem>
#include <iostream>

#include "support/workloads.h"
#include "workloads/allocations.h"

namespace graph::test {
namespace {

constexpr int kTrips = 6;

void save_all(const std::filesystem::path& stem, const std::vector<Tensor>& tensors) {
  for (std::size_t i = 0; i < tensors.size(); ++i) save_npy(stem.string() + std::to_string(i) + ".npy", tensors[i]);
}

void write_results(const Workload& workload, const std::filesystem::path& folder, bool with_graph) {
  std::filesystem::create_directories(folder);
  const std::vector<Tensor> inputs = workload.inputs_on(cpu);
  save_all(folder / "out", workload.function.call(inputs));
  if (!with_graph) return;
  save_all(folder / "in", inputs);
  workload.function.trace(inputs).save(folder / "f.graph");
}

void print_allocations(int trips) {
  for (Workload& workload : workloads(1, trips)) {
    // The decoder stops at a token, and not at a count.
    if (workload.name == "decode")
      workload.inputs.back().second = workload.function.call(workload.inputs_on(cpu))[0][trips];
    const std::vector<Tensor> inputs = workload.inputs_on(cpu);
    std::int64_t fewest = INT64_MAX;
    for (int call = 0; call < 4; ++call) {
      const std::int64_t before = allocations();
      workload.function.call(inputs);
      fewest = std::min(fewest, allocations() - before);
    }
    std::cout << workload.name << ' ' << fewest << '\n';
  }
}

}  // namespace
}  // namespace graph::test

int main(int argc, char** argv) {
  using namespace graph::test;
  if (argc < 3) return 2;
  const std::string command = argv[1];
  if (command == "allocations") {
    print_allocations(std::stoi(argv[2]));
    return 0;
  }
  for (const Workload& workload : workloads(command == "narrow" ? 0.25 : 1, kTrips)) {
    if (argc == 3 || std::count(argv + 3, argv + argc, workload.name) != 0)
      write_results(workload, std::filesystem::path(argv[2]) / workload.name, command != "results");
  }
}
