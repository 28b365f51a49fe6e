// Times one workload on the GPU, eagerly or as a graph, and keeps its inputs for other contenders.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>

#include "support/workloads.h"

namespace {

namespace fs = std::filesystem;

/// Eager ops return before they have run.
std::vector<Tensor> finished(std::vector<Tensor> results, bool is_eager) {
  if (is_eager) (void)reshape(results.front(), {-1})[0].item<double>();
  return results;
}

/// The first contender leaves its results, and later ones are held to them.
double error_against_first(const fs::path& folder, const std::vector<Tensor>& results) {
  std::vector<Tensor> expected;
  for (const Tensor& result : results) {
    const fs::path file = folder / ("out" + std::to_string(expected.size()) + ".npy");
    if (!fs::exists(file)) save_npy(file, result);
    expected.push_back(graph::load_npy(file));
  }
  return graph::test::relative_error(results, expected);
}

void measure(const graph::test::Workload& workload, const fs::path& folder, bool is_eager) {
  fs::create_directories(folder);
  for (const auto& [name, input] : workload.inputs) {
    if (const fs::path file = folder / (name + ".npy"); !fs::exists(file)) save_npy(file, input);
  }
  graph::run_eagerly(is_eager);
  const std::vector<Tensor> inputs = workload.inputs_on(graph::cuda);
  const auto seconds = [start = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const std::vector<Tensor> results = finished(workload.function.call(inputs), is_eager);
  const double first = seconds();
  std::vector<double> samples;
  while (samples.empty() || seconds() < first + 0.3) {
    const double before = seconds();
    finished(workload.function.call(inputs), is_eager);
    samples.push_back(seconds() - before);
  }
  std::ranges::sort(samples);
  std::cout << R"({"first_s": )" << first << R"(, "median_s": )" << samples[samples.size() / 2] << R"(, "error": )"
            << error_against_first(folder, results) << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 6) throw std::invalid_argument("usage: benchmark WORKLOAD WIDTH TRIPS FOLDER eager|graph");
  const std::vector<std::string> words(argv + 1, argv + argc);
  measure(graph::test::workload(words[0], std::stod(words[1]), std::stoi(words[2])), words[3], words[4] == "eager");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
