#include "support/workloads.h"

#include <iostream>
#include <regex>
#include <sstream>

#include "backends/cuda/device/shared.h"
#include "backends/cuda/mailbox.h"
#include "cuda/gpu.h"

namespace graph::test {
namespace {

std::vector<Tensor> eager_results(const Workload& workload) {
  run_eagerly(true);
  std::vector<Tensor> results = workload.function.call(workload.inputs_on(cuda));
  run_eagerly(false);
  return results;
}

// It needs the stand-in, and `GRAPH_DEVICE=cuda` for the tensors that the workloads make.
TEST_CASE("each workload gives its eager results with one launch and one wait, whatever its trips", "[.workloads]") {
  const int trips = GENERATE(1, 4);
  for (Workload& each : workloads(1, trips)) {
    CAPTURE(each.name, trips);
    if (each.name == "dense" && trips > 1) continue;
    // The decoder stops at a token, and not at a count.
    if (each.name == "decode") each.inputs.back().second = eager_results(each)[0][trips];
    const std::vector<Tensor> inputs = each.inputs_on(cuda);
    each.function.call(inputs);
    std::vector<Tensor> results;
    const stand_in::Controls cost = cost_of([&] { results = each.function.call(inputs); });
    CHECK(cost.launches == 1);
    CHECK(cost.waits == 1);
    CHECK(cost.copies == 0);
    CHECK(cost.allocations == 0);
    CHECK(results.front().device() == cuda);
    CHECK(relative_error(results, eager_results(each)) < 1e-4);
  }
}

/// What `GRAPH_CUDA_DUMP` says of a function's first call.
std::string launches_of(const VectorFunction& function, const std::vector<Tensor>& inputs) {
  std::ostringstream dump;
  std::streambuf* const before = std::cerr.rdbuf(dump.rdbuf());
  function.call(inputs);
  std::cerr.rdbuf(before);
  const stand_in::Controls cost = cost_of([&] { function.call(inputs); });
  CHECK(cost.launches == 1);
  CHECK(cost.waits == 1);
  return dump.str();
}

/// Returns how many passes are that large.
int check_large_passes(const std::string& launches) {
  static const std::regex kKernel(R"(kernel: (\d+) blocks)"), kPass(R"(pass: (\d+) elements, for up to (\d+) blocks)");
  std::istringstream lines(launches);
  int large = 0, blocks = 0;
  std::smatch match;
  for (std::string line; std::getline(lines, line);) {
    if (std::regex_search(line, match, kKernel)) blocks = std::stoi(match[1]);
    if (!std::regex_search(line, match, kPass) || std::stol(match[1]) < 1'000'000) continue;
    ++large;
    CHECK(std::min(blocks, std::stoi(match[2])) >= 132);
  }
  return large;
}

[[graph::function]] std::tuple<Tensor, Tensor> scan_and_columns(const Tensor& x) {
  return {cumsum(reshape(x, {-1}), 0) + reshape(cumsum(x, 0), {-1}), sum(x, 0)};
}

// It needs the stand-in, `GRAPH_DEVICE=cuda`, `GRAPH_CUDA_DUMP=1`, and a process that has not yet opened the GPU.
TEST_CASE("at the large size, each workload fills a GPU of 132 multiprocessors", "[.launches]") {
  stand_in_counts().multiprocessors = 132;
  stand_in_counts().instead_of_work = [](const void* parameter, std::size_t bytes) {
    using namespace backends::gpu;
    if (bytes == sizeof(Frame)) static_cast<const Frame*>(parameter)->mailbox[Mailbox::kPosition] = kFinished;
  };
  stand_in_counts().memory_limit = std::size_t{16} << 30;
  int large = 0;
  for (const std::string& name : workload_names()) {
    const Workload each = workload(name, 8, 1, Inputs::zeros);
    const std::string launches = launches_of(each.function, each.inputs_on(cuda));
    CAPTURE(launches);
    large += check_large_passes(launches);
    // All of its trips are inside one kernel.
    if (name == "cg")
      CHECK((launches.find("kernel") == launches.rfind("kernel") && launches.find("while") == launches.npos));
  }
  CHECK(large >= 12);
  CHECK(check_large_passes(launches_of(taking_vector(scan_and_columns), {zeros({131072, 32}).to(cuda)})) >= 5);
}

}  // namespace
}  // namespace graph::test
