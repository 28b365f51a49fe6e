#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <graph/graph.hpp>
#include <iterator>
#include <string>
#include <vector>

#include "support/catch.h"
#include "trace/captured_log.h"

using Catch::Matchers::ContainsSubstring;
using graph::ones;
using graph::Tensor;
using graph::testing::CapturedLog;
using Lines = std::vector<std::string>;

struct Layer {
  Tensor weights;
  std::vector<Tensor> biases;
};

Tensor offset = ones({});

[[graph::function]] Tensor shifted(const Tensor& a, const Tensor& b) { return a + b + offset; }
[[graph::function]] Tensor applied(const Layer& layer, const Tensor* mask, const std::string& mode, double limit) {
  if (mask == nullptr || mode == "plain" || layer.biases.size() > 1) return layer.weights;
  return ones({static_cast<int>(limit)});
}
[[graph::function]] Tensor multiplied(const Tensor& a) { return matmul(a, a); }
[[graph::function]] Tensor wasteful(const Tensor& x) {
  const Tensor unused = tanh(x);
  return exp(x);
}
[[graph::function]] void added(Tensor& sum, const Tensor& x) { sum += x; }
[[graph::function]] Tensor filed(const Tensor& x) { return -x; }

namespace {

TEST_CASE("the log says which tensor changed, and how") {
  const CapturedLog log;
  const Tensor one = ones({2}), other = ones({2});
  shifted(one, other);
  shifted(other, one);
  shifted(one, one);
  shifted(one, 2.0);
  shifted(ones({3, 2}, graph::i32), 2.0);
  offset = ones({2});
  shifted(ones({3, 2}, graph::i32), 2.0);
  CHECK(log.reasons("shifted") == Lines{"first call", "'b' changed from f32[2] to weak f64[]",
                                        "'a' changed from f32[2] to i32[3, 2]",
                                        "'offset' changed from f32[] to f32[2]"});
  CHECK_THAT(log.text(), ContainsSubstring("log_test.cpp:26: trace 4 of shifted: "));
}

TEST_CASE("the log says what has become an alias of something written") {
  const CapturedLog log;
  Tensor one = ones({2});
  added(one, ones({2}));
  added(one, one);
  added(one, ones({2}, graph::i32));
  CHECK(log.reasons("added") ==
        Lines{"first call", "'x' has become an alias of 'sum'", "'x' is no longer an alias of 'sum'"});
}

TEST_CASE("the log says which field, structure, text or number changed") {
  const CapturedLog log;
  const Tensor mask = ones({});
  applied({ones({2}), {}}, nullptr, "plain", 1.5);
  applied({ones({4}), {}}, nullptr, "plain", 1.5);
  const Layer layer{ones({4}), {ones({})}};
  applied(layer, nullptr, "plain", 1.5);  // The null pointer has ended the condition before it got to the biases.
  applied(layer, &mask, "plain", 1.5);
  applied({ones({4}), {}}, &mask, "sized", 1.5);
  applied(layer, &mask, "sized", 1.5);
  applied(layer, &mask, "sized", 2.5);
  CHECK(log.reasons("applied") == Lines{"first call", "'weights' in 'layer' changed from f32[2] to f32[4]",
                                        "the target of 'mask' changed from null to an object",
                                        R"('mode' changed from "plain" to "sized")",
                                        "the size or structure of 'biases' in 'layer' changed from 0 to 1",
                                        "the host needs the value of 'limit', which changed from 1.5 to 2.5"});
}

TEST_CASE("a trace that fails is in the log") {
  const CapturedLog log;
  CHECK_THROWS_AS(multiplied(ones({2, 3})), graph::Error);
  multiplied(ones({2, 2}));
  CHECK(log.reasons("multiplied") == Lines{"first call", "the last one failed"});
}

TEST_CASE("the log shows the graph before and after the passes") {
  const CapturedLog log;
  wasteful(ones({2}));
  const std::string text = log.text();
  const std::size_t before = text.find("\nas traced:\ngraph wasteful("),
                    after = text.find("\nafter the passes:\ngraph ");
  REQUIRE(before < after);
  REQUIRE(after != std::string::npos);
  CHECK_THAT(text.substr(before, after - before), ContainsSubstring("tanh(") && ContainsSubstring("exp("));
  CHECK_THAT(text.substr(after), !ContainsSubstring("tanh(") && ContainsSubstring("exp("));
}

TEST_CASE("the log is appended to the file that is named") {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("graphlift-log-" + std::to_string(getpid()));
  std::ofstream(path) << "earlier\n";
  {
    const CapturedLog log(path.c_str());
    filed(ones({1}));
    CHECK(log.text().empty());
  }
  {
    const CapturedLog log((path / "below a file").c_str());
    CHECK_THROWS_WITH(filed(ones({2})), ContainsSubstring("GRAPH_LOG: cannot write"));
  }
  std::ifstream file(path);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  std::filesystem::remove(path);
  CHECK(text.starts_with("earlier\n"));
  CHECK_THAT(text, ContainsSubstring("trace 1 of filed: first call\n") && ContainsSubstring("after the passes:\n"));
}

}  // namespace
