// When the cache leaves a size open, and when it does not.
#include <graph/graph.hpp>
#include <string>
#include <utility>
#include <vector>

#include "operands/access.h"
#include "support/catch.h"
#include "trace/captured_log.h"

using graph::arange;
using graph::ones;
using graph::Tensor;
using graph::TensorList;
using graph::testing::CapturedLog;
using Lines = std::vector<std::string>;

Tensor over_rows(const Tensor& x) {
  Tensor total = 0;
  for (const Tensor& row : x) total += row;
  return total;
}

Tensor samples = 0;

[[graph::function]] Tensor by_range(const Tensor& x) { return over_rows(x); }
[[graph::function]] Tensor by_index(const Tensor& x) {
  Tensor total = 0;
  for (int i = 0; i < x.shape()[0] && i < x.shape(0) && i < x.size(); ++i) total += x[i];
  return total;
}
[[graph::function]] Tensor favoured(const Tensor& x) { return over_rows(x); }
[[graph::function]] Tensor of_global() { return sum(samples); }
[[graph::function]] Tensor paired(const Tensor& x, const Tensor& y) { return sum(x * y); }
[[graph::function]] Tensor forked(const Tensor& x) { return x.size() > 20 ? sum(x) : -sum(x); }
[[graph::function]] Tensor forked_in_rank(const Tensor& x) { return x.size() > 20 ? sum(x) : -x; }
[[graph::function]] Tensor half_needed(const Tensor& x, const Tensor& y) { return sum(graph::eye(x.size())) + sum(y); }
[[graph::function]] Tensor unrolled(const Tensor& x) {
  std::vector<Tensor> rows;
  for (const Tensor& row : x) rows.push_back(row);
  return sum(stack(rows));
}
[[graph::function]] Tensor through_concat(const Tensor& x) { return sum(graph::eye(graph::concat({x, x}).size())); }
[[graph::function]] Tensor asked(const Tensor& x) {
  open_size(x);
  return over_rows(x);
}
[[graph::function]] Tensor asked_in_vain(const Tensor& x) {
  open_size(x);
  return graph::eye(x.size());
}
[[graph::function]] Tensor newest(const TensorList& list) { return list.empty() ? Tensor(-1) : list.back(); }
[[graph::function]] void append(TensorList& list, const Tensor& x) {
  graph::check(x >= 0, "negative");
  list.push_back(x);
  if (x % 3 == 0) list.pop_back();
}
[[graph::function]] void append_aloud(TensorList& list, const Tensor& x) {
  graph::host_call([](const Tensor&) {}, x);
  list.push_back(x);
}
[[graph::function]] TensorList appended(TensorList list, const Tensor& x) {
  list.push_back(x);
  return list;
}
[[graph::function]] void keep_odd(TensorList& list, const Tensor& x) {
  for (const Tensor& each : x) {
    if (each % 2 == 1) list.push_back(each);
  }
}

namespace {

int triangle(int n) { return n * (n - 1) / 2; }

TEST_CASE("a thousand lengths take three traces") {
  const CapturedLog log;
  for (int n = 1000; n >= 0; --n) {
    REQUIRE(by_range(arange(n)).item<int>() == triangle(n));
    REQUIRE(by_index(arange(n)).item<int>() == triangle(n));
    samples = arange(n);
    REQUIRE(of_global().item<int>() == triangle(n));
  }
  CHECK(log.reasons("by_range") ==
        Lines{"first call", "'x' changed from i32[1000] to i32[999]",
              "'x' changed from i32[999] to i32[998]; sizes that keep changing are left open if they can be"});
  CHECK(log.reasons("by_index").size() == 3);
  CHECK(log.reasons("of_global").size() == 3);
}

TEST_CASE("a size that keeps coming gets code of its own") {
  const CapturedLog log;
  for (int n = 100; n < 300; ++n) {
    REQUIRE(favoured(arange(n)).item<int>() == triangle(n));
    REQUIRE(favoured(arange(n < 110 ? 100 : 7)).item<int>() == triangle(n < 110 ? 100 : 7));
  }
  REQUIRE(log.reasons("favoured").size() == 4);
  CHECK(log.reasons("favoured").back() == "these sizes keep coming, and get code of their own");
  CHECK(log.after("graph favoured(").back().starts_with("%0: i32[7])"));
}

TEST_CASE("sizes that change in step are taken to be equal, until they differ") {
  const CapturedLog log;
  for (int n = 2; n < 20; ++n) REQUIRE(paired(arange(n), ones({n})).item<int>() == triangle(n));
  CHECK(log.after("do not broadcast").empty());
  for (int n = 2; n < 20; ++n) REQUIRE(paired(arange(n), ones({1})).item<int>() == triangle(n));
  CHECK_THROWS_WITH(paired(arange(3), ones({4})), Catch::Matchers::ContainsSubstring("shapes [3] and [4] do not"));
  CHECK(log.reasons("paired").size() == 4);
}

TEST_CASE("a branch on an open size costs a trace for each outcome only if its arms need the host") {
  const CapturedLog log;
  for (int n = 1; n < 40; ++n) {
    REQUIRE(forked(arange(n)).item<int>() == (n > 20 ? 1 : -1) * triangle(n));
    REQUIRE(sum(forked_in_rank(arange(n))).item<int>() == (n > 20 ? 1 : -1) * triangle(n));
  }
  CHECK(log.reasons("forked").size() == 3);
  REQUIRE(log.reasons("forked_in_rank").size() == 4);
  CHECK(log.reasons("forked_in_rank").back().starts_with("the host needs the size of 'x'"));
}

TEST_CASE("a size that the host needs stays fixed") {
  const CapturedLog log;
  for (int n = 1; n <= 6; ++n) {
    for (int m = 10 * n; m < 10 * n + 10; ++m) REQUIRE(half_needed(ones({n}), ones({m})).item<int>() == n + m);
    REQUIRE(unrolled(arange(n)).item<int>() == triangle(n));
    REQUIRE(through_concat(arange(n)).item<int>() == 2 * n);
  }
  CHECK(log.reasons("half_needed").size() == 8);
  CHECK(log.reasons("unrolled").size() == 6);
  CHECK(log.reasons("through_concat").size() == 6);
}

TEST_CASE("open_size takes one trace, or says where the host needs the size") {
  const CapturedLog log;
  for (int n = 0; n < 200; ++n) REQUIRE(asked(arange(n < 100 ? n : 5)).item<int>() == triangle(n < 100 ? n : 5));
  CHECK(log.reasons("asked") == Lines{"first call"});
  CHECK_THROWS_WITH(asked_in_vain(arange(3)),
                    Catch::Matchers::ContainsSubstring("open_sizes_test.cpp:") &&
                        Catch::Matchers::ContainsSubstring("a size that open_size leaves open is needed on the host"));
}

TEST_CASE("a list's size is no part of the key") {
  const CapturedLog log;
  TensorList list;
  for (int n = 0; n < 100; ++n) {
    REQUIRE(newest(list).item<int>() == n - 1);
    list.push_back(graph::full({}, n));
  }
  CHECK(log.reasons("newest") == Lines{"first call", "'list' changed from a new list to a list of i32[]"});
  list.push_back(ones({2}));
  CHECK_THROWS_WITH(newest(list),
                    Catch::Matchers::ContainsSubstring("a list in 'list' has been given tensors that differ"));
}

TEST_CASE("a caller's list grows in place") {
  const auto moves_in = [](const auto& add) {
    TensorList list;
    const void* rows = nullptr;
    int moves = 0;
    for (int n = 0; n < 3000; ++n) {
      add(list, n);
      const void* now = graph::detail::raw_contents(graph::detail::ListAccess::rows(list)).array.data();
      moves += std::exchange(rows, now) != now ? 1 : 0;
    }
    CHECK(list.back().item<int>() == 2999);
    return moves;
  };
  CHECK(moves_in(append) < 10);
  CHECK(moves_in(append_aloud) < 10);
  CHECK(moves_in([](TensorList& list, int n) { list = appended(std::move(list), n); }) < 10);
}

TEST_CASE("new and filled lists share what is known of changing sizes") {
  const CapturedLog log;
  TensorList list;
  for (int n = 0; n < 300; ++n) {
    if (n % 100 == 0) list.clear();
    const std::int64_t before = list.size();
    keep_odd(list, arange(n));
    REQUIRE(list.size() == before + n / 2);
  }
  CHECK(log.reasons("keep_odd").size() <= 4);
}

}  // namespace
