// Generated code for any open dimension, in a graph from a file. Each graph is compiled once, and run on sizes on both
// sides of a vector, a tile and a thread's share.
#include <array>

#include "modes.h"

namespace graph::testing {
namespace {

using Sizes = std::array<std::int64_t, 3>;
constexpr std::array<Sizes, 9> kSizes{{{1, 1, 1},
                                       {2, 3, 5},
                                       {3, 16, 64},
                                       {1, 37, 129},
                                       {7, 70, 17},
                                       {2, 300, 301},
                                       {90, 5, 83},
                                       {40, 1, 33},
                                       {5, 65, 1}}};

/// Small whole numbers, whose sums are exact in any order.
Tensor sample(const Shape& shape, int seed, DType dtype = f32) {
  const Tensor n = arange(shape.elements(), i64) + seed;
  return reshape(astype(n * n % 101 % 9 - 4, dtype), shape);
}

/// `inputs_for` makes the inputs from three sizes. All their dimensions are open.
template <class Inputs>
void check_all_sizes(const Body& body, const Inputs& inputs_for, double tolerance = 0, std::vector<Sizes> more = {}) {
  const Graph graph = traced(body, inputs_for(4, 5, 6), "interpreter, all open");
  more.insert(more.end(), kSizes.begin(), kSizes.end());
  for (const auto& [a, b, c] : more) {
    CAPTURE(a, b, c);
    const Tensors inputs = inputs_for(a, b, c);
    check_close(graph(inputs), body(inputs), tolerance);
  }
}

Tensors one_tensor(std::int64_t a, std::int64_t b, std::int64_t c) { return {sample({a, b, c}, 1)}; }

}  // namespace

TEST_CASE("open dimensions broadcast on any axis, also from a size that turns out to be 1", "[cpu]") {
  const bool repeats = GENERATE(false, true);
  check_all_sizes(
      [](const Tensors& in) { return Tensors{in[0] * expand_dims(in[1], 1) + expand_dims(in[2], 2) * in[3]}; },
      [&](auto a, auto b, auto c) {
        return Tensors{sample({a, b, c}, 1), sample({a, c}, 2), sample({a, b}, 3), sample({repeats ? 1 : c}, 4)};
      },
      0, {{0, 3, 4}, {3, 0, 4}});
}

TEST_CASE("any open axis is reduced", "[cpu]") {
  const int axis = GENERATE(0, 1, 2);
  CAPTURE(axis);
  check_all_sizes([&](const Tensors& in) { return Tensors{sum(in[0] * in[0], axis), sum(in[0])}; }, one_tensor, 0,
                  {{0, 3, 4}, {3, 0, 4}, {3, 4, 0}});
  check_all_sizes(
      [&](const Tensors& in) { return Tensors{argmax(transpose(in[0], {0, 2, 1}), axis), max(in[0], axis)}; },
      one_tensor);
  check_all_sizes([&](const Tensors& in) { return Tensors{softmax(in[0], axis)}; }, one_tensor, 1e-6);
}

TEST_CASE("views of open dimensions fuse", "[cpu]") {
  const int axis = GENERATE(0, 1, 2);
  CAPTURE(axis);
  check_all_sizes(
      [&](const Tensors& in) {
        const Tensor turned = transpose(in[0], {axis, (axis + 1) % 3, (axis + 2) % 3}) + 1;
        const Tensor step = slice(in[0], axis, 1, 1000) - 2 * slice(flip(in[0], 2), axis, 0, -1);
        return Tensors{flip(turned, axis) * 2, step, reshape(turned, {-1}) - reshape(in[0], {-1})};
      },
      one_tensor, 0, {{0, 3, 4}, {3, 4, 0}});
}

TEST_CASE("open dimensions are padded, joined, summed up and indexed", "[cpu]") {
  const int axis = GENERATE(0, 1, 2);
  CAPTURE(axis);
  check_all_sizes(
      [&](const Tensors& in) {
        return Tensors{pad(in[0], axis + 1) + 1, concat({in[0] + 1, flip(in[0], 1), in[0]}, axis),
                       cumsum(in[0] * 2, axis)};
      },
      one_tensor, 0, {{0, 3, 4}, {3, 4, 0}});
  check_all_sizes(
      [&](const Tensors& in) {
        const Tensor taken = take(in[0], in[1], axis);
        return Tensors{taken * 2, scatter_add(in[0], in[1], taken + 1, axis), sort(in[0], axis)};
      },
      [&](auto a, auto b, auto c) {
        return Tensors{sample({a, b, c}, 1), arange(19, i64) * 7 % Sizes{a, b, c}[axis]};
      });
}

TEST_CASE("every dimension of a product may be open", "[cpu]") {
  const bool transposes = GENERATE(false, true);
  const DType dtype = GENERATE(f32, i32);
  CAPTURE(transposes, dtype);
  check_all_sizes(
      [&](const Tensors& in) { return Tensors{matmul(in[0], transposes ? transpose(in[1], {0, 2, 1}) : in[1])}; },
      [&](auto m, auto k, auto n) {
        return Tensors{sample({m % 3 + 1, m, k}, 1, dtype),
                       sample({m % 3 + 1, transposes ? n : k, transposes ? k : n}, 2, dtype)};
      },
      0, {{0, 3, 4}, {3, 0, 4}, {3, 4, 0}, {100, 600, 150}, {7, 20000, 19}});
}

TEST_CASE("attention and its gradient have an open batch and length", "[cpu]") {
  const Body attend = [](const Tensors& in) {
    const auto loss = [&](const Tensor& x) {
      const Tensor q = matmul(x, sample({8, 8}, 5, f64) / 8);
      return sum(sin(matmul(softmax(matmul(q, transpose(x, {0, 2, 1})) / 4, 2), x)));
    };
    return Tensors{grad(loss, in[0] / 4)};
  };
  check_all_sizes(attend, [](auto a, auto b, auto) { return Tensors{sample({a, b, 8}, 1, f64)}; }, 1e-10);
}

}  // namespace graph::testing
