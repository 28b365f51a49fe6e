// Every op against NumPy, eagerly and on each back end.
#include <fstream>
#include <set>
#include <span>

#include "numpy_cases.h"

namespace graph::testing {
namespace {

/// Runs the cases as one graph, since a compilation costs more than a case.
Tensors run_together(const std::string& mode, std::span<const NumpyCase> cases) {
  Tensors inputs;
  for (const NumpyCase& each : cases) {
    inputs.insert(inputs.end(), each.arguments.tensors.begin(), each.arguments.tensors.end());
  }
  const auto body = [&](const Tensors& staged) {
    Tensors results;
    auto next = staged.begin();
    for (const NumpyCase& each : cases) {
      const auto first = std::exchange(next, next + std::ssize(each.arguments.tensors));
      const Arguments arguments{{first, next}, each.arguments.integers, each.arguments.dtype};
      for (const Tensor& result : op_calls().at(each.op)(arguments)) results.push_back(result);
    }
    return results;
  };
  return run(mode, body, inputs);
}

/// The names of the functions that a header declares outside `detail`.
std::set<std::string> declared_ops(const std::string& path) {
  std::set<std::string> names;
  std::ifstream header(path);
  bool in_detail = false;
  for (std::string line; std::getline(header, line);) {
    if (line.find("namespace detail") != std::string::npos) in_detail = !in_detail;
    const std::size_t open = line.find('(');
    if (in_detail || open == std::string::npos || std::isalpha(line.front()) == 0) continue;
    const std::size_t start = line.rfind(' ', open) + 1;
    names.insert(line.substr(start, open - start));
  }
  return names;
}

}  // namespace

TEST_CASE("ops give NumPy's values", "[numpy]") {
  constexpr std::size_t kCasesPerGraph = 16;
  const std::string mode = each_mode_and_size();
  std::span<const NumpyCase> rest = numpy_cases();
  REQUIRE_FALSE(rest.empty());
  while (!rest.empty()) {
    const std::span<const NumpyCase> batch = rest.first(std::min(kCasesPerGraph, rest.size()));
    rest = rest.subspan(batch.size());
    INFO(mode << ", in the graph that starts with " << batch.front().op);
    const Tensors results = run_together(mode, batch);
    std::size_t next = 0;
    for (const NumpyCase& each : batch) {
      INFO(each.line);
      for (const Expected& expected : each.results) {
        const std::string difference = mismatch(each.op, results.at(next++), expected);
        INFO(difference);
        CHECK(difference.empty());
      }
    }
    CHECK(next == results.size());
  }
}

TEST_CASE("every public op has a case") {
  std::set<std::string> covered;
  for (const NumpyCase& each : numpy_cases()) covered.insert(each.op);
  const std::set<std::string> declared = declared_ops("../../runtime/include/graph/ops.hpp");
  REQUIRE(declared.contains("top_k"));
  for (const std::string& op : declared) {
    INFO(op);
    CHECK(covered.contains(op));
  }
}

}  // namespace graph::testing
