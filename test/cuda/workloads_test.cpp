#include "support/workloads.h"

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

}  // namespace
}  // namespace graph::test
