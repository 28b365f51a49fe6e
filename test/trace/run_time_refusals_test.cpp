// Library code whose eager effect a graph cannot have, where only tracing can tell.
#include <cstdint>
#include <graph/graph.hpp>
#include <ranges>
#include <string>
#include <vector>

#include "support/catch.h"

using Catch::Matchers::ContainsSubstring;

namespace {

class Keeper {
 public:
  Keeper(const double& value, double& kept) : value_(value), kept_(kept) {}
  ~Keeper() { kept_ = value_; }
  int one() const { return 1; }

 private:
  const double& value_;
  double& kept_;
};

}  // namespace

[[graph::function]] int keep_and_index(double& kept, double x, const std::string& text, int i) {
  return Keeper(x * 2, kept).one() + text.at(i);
}

[[graph::function]] std::size_t last_below(std::size_t end) {
  for (const std::size_t i : std::views::iota(std::size_t{0}, end) | std::views::reverse) return i;
  return 0;
}

[[graph::function]] int viewed_after_growth(int extra) {
  std::vector<int> v{1, 2};
  const auto backwards = v | std::views::reverse;
  for (int i = 0; i < extra; ++i) v.push_back(7);
  for (const int n : backwards) return n;
  return 0;
}

[[graph::function]] int second_letter(int* words, int count, const char* text) {
  for (int i = 0; i < count; ++i) words[i] = 'A';
  return text[4];
}

TEST_CASE("text is not read from bytes that the call has written through a pointer") {
  int words[3] = {0x01010101, 0x01010101, 0};
  CHECK(second_letter(words, 1, "abcde") == 'e');
  words[0] = words[1];
  CHECK_THROWS_WITH(second_letter(words, 2, reinterpret_cast<const char*>(words)), ContainsSubstring("as text"));
}

TEST_CASE("a view is not used once its vector has grown") {
  CHECK(viewed_after_growth(0) == 2);
  CHECK_THROWS_WITH(viewed_after_growth(1), ContainsSubstring("make the view here"));
}

TEST_CASE("a destructor does not read a temporary that an exception has ended") {
  double kept = 0;
  CHECK(keep_and_index(kept, 2, "a", 0) == 'b');
  CHECK(kept == 4);
  CHECK_THROWS_WITH(keep_and_index(kept, 3, "a", 1), ContainsSubstring("give the temporary a name"));
}

TEST_CASE("a view that is too long to count is not reversed") {
  CHECK(last_below(7) == 6);
  CHECK_THROWS_WITH(last_below(SIZE_MAX), ContainsSubstring("too long to reverse"));
}
