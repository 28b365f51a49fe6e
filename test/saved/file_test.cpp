#include <fstream>
#include <graph/graph.hpp>
#include <iterator>

#include "formats/saved/format.h"
#include "support/catch.h"
#include "support/scratch_folder.h"

namespace graph::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* kExample = "examples/version1.graph";

std::string example_bytes() {
  std::ifstream file(kExample, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

Graph load_bytes(const std::string& bytes) {
  const ScratchFolder folder;
  folder.write("f.graph", bytes);
  return load(folder.path() / "f.graph");
}

TEST_CASE("a file of version 1 opens and runs") {
  const Graph walk = load(kExample);
  walk({tensor({1.0, 1.0}), 1.0});
  const std::vector<Tensor> results = walk({tensor({-8.0, 0.0}), 3.0});
  REQUIRE(results.size() == 3);
  CHECK(results[0].to_vector<double>() == std::vector<double>{1, 1.5});
  CHECK(results[1].item<int>() == 3);
  CHECK(results[2].item<int>() == 2);
  CHECK_THROWS_WITH(walk({tensor({1.0, 1.0}), 0.0}), ContainsSubstring("the limit must be positive"));
}

TEST_CASE("the checksum is CRC-32") { CHECK(saved::checksum("123456789") == 0xcbf43926); }

TEST_CASE("a file that is cut anywhere, or has any byte changed, is refused") {
  const std::string whole = example_bytes();
  REQUIRE(whole.size() > saved::kHeaderBytes);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 4;
    CHECK_THROWS_AS(load_bytes(changed), Error);
    CHECK_THROWS_AS(load_bytes(whole.substr(0, at)), Error);
  }
}

TEST_CASE("the error says what is wrong with the file") {
  std::string newer = example_bytes(), huge = newer;
  newer[8] = 2;
  huge[22] = 1;
  CHECK_THROWS_WITH(load_bytes(newer), ContainsSubstring("use a newer one"));
  CHECK_THROWS_WITH(load_bytes(huge), ContainsSubstring("the limit is 64 GB"));
  CHECK_THROWS_WITH(load_bytes("a text of more than twenty-four letters"), ContainsSubstring("not a saved graph"));
  CHECK_THROWS_WITH(load("absent.graph"), ContainsSubstring("absent.graph"));
}

TEST_CASE("a body that is cut is refused, whatever its checksum") {
  const std::string body = example_bytes().substr(saved::kHeaderBytes);
  CHECK(saved::decode(body, "").values.size() == 2);
  for (std::size_t size = 0; size < body.size(); ++size)
    CHECK_THROWS_AS(saved::decode(body.substr(0, size), ""), Error);
}

}  // namespace
}  // namespace graph::test
