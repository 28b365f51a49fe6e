// Library code whose eager effect a graph cannot have, where only tracing can tell.
#include <sys/mman.h>

#include <cstdint>
#include <cstring>
#include <deque>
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
  return Keeper(x * 2, kept).one() + text.compare(i + 1, 1, "");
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

[[graph::function]] void slide(std::deque<graph::Tensor>& window, const graph::Tensor& x) {
  std::deque<graph::Tensor> own = std::move(window);
  own.pop_front();
  own.push_back(x);
  window = std::move(own);
}

TEST_CASE("the caller's deque is not given back its own elements in other places") {
  std::deque<graph::Tensor> window{1, 2, 3};
  CHECK_THROWS_WITH(slide(window, 4), ContainsSubstring("copy the caller's container"));
  CHECK(window.front().item<int>() == 1);
}

/// The end of a page of letters, after which nothing can be read.
char* end_of_letters() {
  constexpr std::size_t kPage = 65536;
  auto* page = static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memset(page, 'a', kPage);
  REQUIRE(mprotect(page + kPage, kPage, PROT_NONE) == 0);
  return page + kPage;
}

[[graph::function]] int checksum(const char* bytes, int count) {
  int total = 0;
  for (int i = 0; i < count; ++i) total += bytes[i];
  return total;
}

TEST_CASE("text without a NUL is read no further than eager code reads it") {
  const char* end = end_of_letters();
  for (const int count : {7, 4, 9, 0}) CHECK(checksum(end - count, count) == count * 'a');
  CHECK(checksum("aaaab", 5) == 5 * 'a' + 1);
}

struct Table {
  std::vector<graph::Tensor> rows;
};
void (*reseat)() = nullptr;

[[graph::function]] graph::Tensor after_reseating(Table* const& table) {
  graph::host_call([] { reseat(); });
  return table->rows[0];
}

TEST_CASE("a pointer that only a host call makes valid is not followed") {
  static Table valid{{1}};
  static Table* table = &valid;
  reseat = [] { table = &valid; };
  CHECK(after_reseating(table).item<int>() == 1);
  table = reinterpret_cast<Table*>(end_of_letters());
  CHECK_THROWS_WITH(after_reseating(table), ContainsSubstring("not valid when the call begins"));
}

TEST_CASE("a view is not used once its vector has grown") {
  CHECK(viewed_after_growth(0) == 2);
  CHECK_THROWS_WITH(viewed_after_growth(1), ContainsSubstring("make the view here"));
}

TEST_CASE("a destructor does not read a temporary that an exception has ended") {
  double kept = 0;
  CHECK(keep_and_index(kept, 2, "a", 0) == 1);
  CHECK(kept == 4);
  CHECK_THROWS_WITH(keep_and_index(kept, 3, "a", 1), ContainsSubstring("give the temporary a name"));
}

TEST_CASE("a view that is too long to count is not reversed") {
  CHECK(last_below(7) == 6);
  CHECK_THROWS_WITH(last_below(SIZE_MAX), ContainsSubstring("too long to reverse"));
}
