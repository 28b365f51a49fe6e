#include <filesystem>
#include <graph/graph.hpp>

#include "differential/compare.h"
#include "differential/random_graph.h"
#include "formats/saved/format.h"
#include "ir/copy.h"
#include "ir/text.h"
#include "operands/access.h"
#include "passes/optimise.h"
#include "support/catch.h"
#include "support/recording_host.h"

namespace graph::test {
namespace {

/// Random effects call the test's own host, which no file can hold.
saved::Model model_of(Workbench& bench) {
  build_random_graph(bench);
  saved::Model model{ir::copy_without_effects(bench.graph()), {}, {}, {}, {}};
  model.inputs.resize(model.graph->body.arguments.size(), {"in"});
  model.outputs.resize(model.graph->result_types.size(), {"out"});
  return model;
}

TEST_CASE("a random graph is the same after saving and loading") {
  for (const std::uint64_t seed : seeds_to_try(300)) {
    CAPTURE(seed);
    Workbench bench(seed);
    const saved::Model model = model_of(bench);
    const std::string bytes = encode(model);
    const saved::Model loaded = saved::decode(bytes, "").model;
    REQUIRE(to_text(*loaded.graph) == to_text(*model.graph));
    REQUIRE(encode(loaded) == bytes);
  }
}

void save_all(const std::string& stem, const std::vector<ir::Array>& arrays) {
  for (std::size_t i = 0; i < arrays.size(); ++i)
    save_npy(stem + std::to_string(i) + ".npy", detail::make_tensor({arrays[i], nullptr, false}));
}

// For test/full/onnx_test.py.
TEST_CASE("random graphs are saved in the current folder, with inputs and results", "[.write]") {
  for (const std::uint64_t seed : seeds_to_try(300)) {
    Workbench bench(seed);
    saved::Model model = model_of(bench);
    if (model.outputs.empty()) continue;
    passes::optimise(*model.graph);
    const std::string folder = std::to_string(seed);
    REQUIRE(std::filesystem::create_directory(folder));
    save_file(folder + "/f.graph", model, {});
    const std::vector<ir::Array> inputs = bench.random_inputs();
    const auto executable = backends::backend_named("interpreter").compile(std::move(model.graph));
    const auto run = run_recorded(*executable, inputs, model.outputs.size());
    if (!run.finished) {
      std::filesystem::remove_all(folder);
      continue;
    }
    save_all(folder + "/in", inputs);
    save_all(folder + "/out", run.results);
  }
}

}  // namespace
}  // namespace graph::test
