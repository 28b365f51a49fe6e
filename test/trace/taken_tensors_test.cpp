// A large tensor of the caller's that a graph changes in part is handed over to the run.
#include <graph/graph.hpp>
#include <stdexcept>
#include <utility>
#include <vector>

#include "backends/backend.h"
#include "operands/access.h"
#include "support/catch.h"

using graph::Tensor;

struct History {
  [[graph::function]] Tensor append(const Tensor& row) {
    rows[length] = row;
    ++length;
    return sum(rows);
  }

  Tensor rows = graph::zeros({64, 32});
  int length = 0;
};

[[graph::function]] void bump_at(Tensor& x, int position) { x[position] += 1; }
[[graph::function]] void mark_between_failures(Tensor& x, int position, const Tensor& fails_at) {
  if (fails_at == 0) throw std::domain_error("before");
  x[position] = 5;
  if (fails_at == 1) throw std::domain_error("between");
  x[position + 1] = 6;
}
[[graph::function]] Tensor mark_giving_the_old(Tensor& x, int position) {
  const Tensor old = x;
  x[position] = 5;
  return old;
}
[[graph::function]] Tensor mark_giving_the_new(Tensor& x, int position) {
  x[position] = 5;
  return x;
}
[[graph::function]] Tensor mark_reading(Tensor& x, const Tensor& other, int position) {
  x[position] = 5;
  return other[position] + sum(other);
}
[[graph::function]] void mark_and_fold(Tensor& x, int position) {
  x[position] = 5;
  x = reshape(x, {2, -1});
}
[[graph::function]] void mark_and_swap(Tensor& x, Tensor& y, const Tensor& trips) {
  for (Tensor i = 0; i < trips; i += 1) {
    x[i] += 1;
    std::swap(x, y);
  }
}
[[graph::function]] void swap_and_flip(Tensor& x, Tensor& y, const Tensor& trips) {
  mark_and_swap(x, y, trips);
  x = flip(x);
  y = flip(y);
}
[[graph::function]] Tensor square_at(Tensor& x, int position) {
  x[position] = x[position] * x[position];
  return sum(x);
}
[[graph::function]] void count_in(graph::Variable& counts, int position) {
  Tensor next = counts.value();
  next[position] += 1;
  counts.assign(next);
}

namespace {

constexpr int kSize = 2048;

const void* address_of(const Tensor& x) { return graph::detail::raw_contents(x).array.address(); }
float total(const Tensor& x) { return sum(x).item<float>(); }

TEST_CASE("a small change to a caller's large tensor leaves it where it lies") {
  const bool changes_in_place = graph::backends::backend_for(graph::cpu).changes_own_inputs();
  Tensor x = graph::zeros({kSize});
  History history;
  const void* const elements = address_of(x);
  const void* const rows = address_of(history.rows);
  for (int i = 0; i < 5; ++i) {
    bump_at(x, i / 2);
    CHECK(history.append(graph::ones({32})).item<float>() == 32.F * (i + 1));
    if (changes_in_place) CHECK((address_of(x) == elements && address_of(history.rows) == rows));
  }
  CHECK(slice(x, 0, 0, 4).to_vector<float>() == std::vector<float>{2, 2, 1, 0});
}

TEST_CASE("tensors that share the changed one's elements keep their values") {
  Tensor x = graph::zeros({kSize});
  std::vector<Tensor> earlier;
  for (int i = 0; i < 4; ++i) {
    earlier.push_back(i % 2 == 0 ? x : reshape(x, {2, -1}));
    bump_at(x, i);
  }
  for (int i = 0; i < 4; ++i) CHECK(total(earlier[i]) == 1.F * i);
  const Tensor matrix = graph::zeros({2, kSize});
  Tensor row = matrix[1];
  bump_at(row, 0);
  CHECK(total(row) == 1);
  CHECK(total(matrix) == 0);
}

TEST_CASE("a run that fails gives the tensor back with the writes so far") {
  for (const int fails_at : {0, 1, 2, 0, 1}) {
    Tensor x = graph::ones({kSize});
    if (fails_at < 2) {
      CHECK_THROWS_AS(mark_between_failures(x, 3, fails_at), std::domain_error);
    } else {
      mark_between_failures(x, 3, fails_at);
    }
    CHECK(total(x) == kSize + std::vector<float>{0, 4, 9}[fails_at]);
  }
  for (const int position : {kSize, kSize - 1, kSize}) {
    Tensor x = graph::ones({kSize});
    CHECK_THROWS_AS(mark_between_failures(x, position, 2), graph::Error);
    CHECK(total(x) == kSize + (position < kSize ? 4 : 0));
  }
}

TEST_CASE("results and other arguments are not the changed tensor") {
  for (int i = 0; i < 3; ++i) {
    Tensor x = graph::ones({kSize});
    CHECK(total(mark_giving_the_old(x, i)) == kSize);
    const Tensor same = mark_giving_the_new(x, i + 1);
    bump_at(x, 0);
    CHECK(total(same) == kSize + 8);
    CHECK(total(x) == kSize + 9);

    Tensor y = graph::ones({kSize});
    const Tensor copy = y;
    CHECK(mark_reading(y, copy, i).item<float>() == 1 + kSize);
    CHECK(mark_reading(y, y, i + 1).item<float>() == 5 + kSize + 8);
  }
}

TEST_CASE("a changed tensor may end with another shape, or in another's place") {
  for (int i = 0; i < 4; ++i) {
    Tensor x = graph::zeros({kSize});
    mark_and_fold(x, kSize / 2 + i);
    CHECK(x[1][i].item<float>() == 5);

    Tensor a = graph::zeros({kSize});
    Tensor b = graph::ones({kSize});
    mark_and_swap(a, b, i);
    CHECK(total(i % 2 == 0 ? a : b) == static_cast<float>((i + 1) >> 1));
    CHECK(total(i % 2 == 0 ? b : a) == static_cast<float>(kSize + (i >> 1)));
  }
}

TEST_CASE("tensors that trade places in a loop may both be replaced after it") {
  for (int trips = 1; trips < 5; ++trips) {
    Tensor a = graph::zeros({kSize});
    Tensor b = graph::full({kSize}, 10.F);
    swap_and_flip(a, b, trips);
    const Tensor& first = trips % 2 == 0 ? a : b;
    const Tensor& second = trips % 2 == 0 ? b : a;
    CHECK(first[-1].item<float>() == 1);
    CHECK(second[-2].item<float>() == (trips > 1 ? 11 : 10));
    CHECK(total(a) + total(b) == 10.F * kSize + trips);
  }
}

TEST_CASE("a gradient sees the tensor as it was before the change") {
  const auto loss = [](const Tensor& start) {
    Tensor x = start * 3;
    return square_at(x, 1);
  };
  for (int i = 0; i < 2; ++i) {
    const Tensor cotangent = graph::grad(loss, graph::ones({kSize}));
    CHECK(slice(cotangent, 0, 0, 3).to_vector<float>() == std::vector<float>{3, 18, 3});
  }
}

TEST_CASE("a run that fails before it writes leaves the gradient whole") {
  const auto loss = [](const Tensor& start) {
    Tensor x = start * 2;
    CHECK_THROWS_AS(bump_at(x, kSize), graph::Error);
    return sum(x);
  };
  CHECK(total(graph::grad(loss, graph::ones({kSize}))) == 2 * kSize);
}

TEST_CASE("a variable's earlier values stay as they were") {
  graph::Variable counts(graph::zeros({kSize}));
  const graph::Variable same = counts;
  count_in(counts, 0);
  const Tensor earlier = counts.value();
  for (int i = 1; i < 4; ++i) count_in(counts, i);
  CHECK(total(earlier) == 1);
  CHECK(total(same.value()) == 4);
}

}  // namespace
