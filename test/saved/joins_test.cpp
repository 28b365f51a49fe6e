// A saved graph has one type for each result, whichever path a run takes.
#include <cmath>
#include <graph/graph.hpp>
#include <iostream>
#include <limits>
#include <sstream>

#include "support/catch.h"
#include "support/scratch_folder.h"

namespace graph::test {
namespace {

using Catch::Matchers::ContainsSubstring;

Tensor ordinary(const Tensor& number, DType dtype) { return astype(number, dtype); }

[[graph::function]] Tensor positive_or(const Tensor& x, const Tensor& otherwise) { return x > 0 ? x : otherwise; }

TEST_CASE("a weak result takes the other path's dtype only when that holds its value") {
  const auto result = [](DType dtype, const Tensor& weak) {
    return graph::trace(positive_or, ordinary(0, dtype), weak)({ordinary(0, dtype), weak})[0];
  };
  CHECK(result(f32, 7).dtype() == f32);
  CHECK(result(f32, 7).item<double>() == 7);
  CHECK(result(i32, -3.0).dtype() == i32);
  CHECK(result(i32, -3.0).item<int>() == -3);
  CHECK(std::isnan(result(f32, std::nan("")).item<double>()));
  for (const auto& [dtype, weak] : {std::pair<DType, Tensor>{f32, 0.1},
                                    {f32, 16777217},
                                    {i32, 0.5},
                                    {i32, 5000000000LL},
                                    {u32, -1},
                                    {i64, 0x1p63},
                                    {f64, std::numeric_limits<std::int64_t>::max()}}) {
    CHECK_THROWS_WITH(result(dtype, weak), ContainsSubstring("joins_test.cpp:") && ContainsSubstring("cannot hold"));
  }
}

[[graph::function]] void keep_positive(Tensor& kept, const Tensor& x) { kept = x > 0 ? x : 0.1; }

TEST_CASE("a weak constant that its result cannot hold is refused at once") {
  Tensor kept = zeros({});
  CHECK_THROWS_WITH(graph::trace(keep_positive, kept, ones({})),
                    ContainsSubstring("joins_test.cpp:") && ContainsSubstring("cannot hold"));
  CHECK(graph::trace(keep_positive, kept, ones({}, f64))({kept, -ones({}, f64)})[0].item<double>() == 0.1);
}

[[graph::function]] Tensor leading_sum(const Tensor& rows) {
  Tensor total = 1;
  for (const Tensor& row : rows) {
    if (sum(row) < 0) break;
    total += row;
  }
  print(total / 2);
  return total;
}

TEST_CASE("a loaded graph prints each path's value, and throws for a result of another shape") {
  const ScratchFolder folder;
  graph::trace(leading_sum, ones({2, 2})).save(folder.path() / "f.graph");
  const Graph loaded = load(folder.path() / "f.graph");
  const std::ostringstream printed;
  std::streambuf* before = std::cout.rdbuf(printed.rdbuf());
  const std::vector<Tensor> results = loaded({ones({2, 2})});
  CHECK_THROWS_WITH(loaded({-ones({2, 2})}), ContainsSubstring("cannot hold the i32[]"));
  std::cout.rdbuf(before);
  CHECK(results[0].to_vector<double>() == std::vector<double>{3, 3});
  CHECK(printed.str() == "[1.5, 1.5]\n0\n");
}

}  // namespace
}  // namespace graph::test
