// For a longer search: GRAPHLIFT_SEEDS=1000:5000 differential_test "[jit]"
#include <iostream>
#include <set>
#include <string>

#include "differential/compare.h"
#include "differential/random_graph.h"
#include "ir/text.h"
#include "ir/verifier.h"
#include "support/backend_under_test.h"
#include "support/catch.h"
#include "support/recording_host.h"

namespace graph::test {
namespace {

void compare_random_graphs(std::string_view backend, std::uint64_t usual_count) {
  for (const std::uint64_t seed : seeds_to_try(usual_count)) {
    CAPTURE(seed);
    const std::string difference = find_difference(seed, backend_under_test(backend));
    // Not through Catch, which would wrap the graphs' lines.
    std::cerr << difference;
    const bool agrees = difference.empty();
    CHECK(agrees);
  }
}

TEST_CASE("optimising changes neither results nor effects", "[passes]") { compare_random_graphs("interpreter", 1500); }

#ifdef GRAPHLIFT_HAS_JIT
TEST_CASE("the JIT agrees with the interpreter", "[jit]") { compare_random_graphs("jit", 700); }
#endif

TEST_CASE("random graphs are valid, hold every op and dtype, and mostly run to their end") {
  constexpr std::uint64_t kGraphs = 200;
  std::set<ir::Op> ops;
  std::set<DType> dtypes;
  std::uint64_t finished = 0;
  for (std::uint64_t seed = 0; seed < kGraphs; ++seed) {
    Workbench bench(seed);
    build_random_graph(bench);
    ir::verify(bench.graph());
    for_each_node(bench.graph().body, [&](const ir::Node& node) {
      ops.insert(node.op);
      for (const ir::Value* result : node.results) dtypes.insert(result->type.dtype);
    });
    const std::vector<ir::Array> inputs = bench.random_inputs();
    const std::size_t result_count = bench.graph().result_types.size();
    const auto executable = backends::backend_named("interpreter").compile(bench.take());
    if (run_recorded(*executable, inputs, result_count).finished) ++finished;
  }
  // The graph without passes is the reference, and no back end takes a call. `grad/calls_test.cpp` has those.
  ops.insert(ir::Op::call);
  // The JIT makes its own maps.
  ops.insert(ir::Op::map);
  // These graphs are also saved and run on CUDA, where no address of the host's is valid. `cpp_callers_arrays` and
  // `cpp_pointers` in `cases/run` compare the accesses on both back ends.
  ops.insert({ir::Op::read_memory, ir::Op::write_memory});
  CHECK(ops.size() == static_cast<std::size_t>(ir::Op::unlisted));
  CHECK(dtypes.size() == detail::kDTypes.size());
  CHECK(finished > kGraphs * 3 / 4);
  CHECK(finished < kGraphs);
}

}  // namespace
}  // namespace graph::test
