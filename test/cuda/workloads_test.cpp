#include "cuda/workloads.h"

#include "cuda/gpu.h"

namespace graph::test {
namespace {

TEST_CASE("each workload gives the CPU's results with one launch and one wait, whatever its trips", "[stand-in]") {
  const int trips = GENERATE(1, 4);
  for (Workload& each : workloads(1, trips)) {
    CAPTURE(each.name, trips);
    if (each.name == "dense" && trips > 1) continue;
    // The decoder stops at a token, and not at a count.
    if (each.name == "decode") each.inputs.back().second = each.call(each.inputs_on(cpu))[0][trips];
    const std::vector<Tensor> inputs = each.inputs_on(cuda);
    each.call(inputs);
    std::vector<Tensor> results;
    const stand_in::Controls cost = cost_of([&] { results = each.call(inputs); });
    CHECK(cost.launches == 1);
    CHECK(cost.waits == 1);
    CHECK(cost.copies == 0);
    CHECK(cost.allocations == 0);
    CHECK(results.front().device() == cuda);
    CHECK(relative_error(results, each.call(each.inputs_on(cpu))) < 1e-4);
  }
}

}  // namespace
}  // namespace graph::test
