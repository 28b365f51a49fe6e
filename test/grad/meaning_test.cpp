#include <array>
#include <limits>

#include "ops/modes.h"

namespace graph::testing {
namespace {

using In = const Tensor&;

template <class Function>
std::string cotangent(const std::string& mode, const Function& function, In x) {
  return typed(run(mode, [&](const Tensors& inputs) { return Tensors{grad(function, inputs[0])}; }, {x})[0]);
}

}  // namespace

TEST_CASE("what the loss does not use adds no NaN") {
  const std::string mode = each_mode();
  const auto guarded = [](In x) { return sum(where(x > 0, sqrt(x) + 1 / x, 3 * x)); };
  CHECK(cotangent(mode, guarded, tensor({-1., 0., 1.})) == "f64 [3, 3, -0.5]");
  const Tensor rows = tensor({{1., 2.}, {std::numeric_limits<double>::quiet_NaN(), 0.}});
  const auto first_row = [](const Tensors& inputs) {
    return Tensors{grad([&](In w) { return sum(matmul(inputs[1], w)[0]); }, inputs[0])};
  };
  CHECK(typed(run(mode, first_row, {ones({2, 1}, f64), rows})[0]) == "f64 [[1], [2]]");
  // A large product is first tried without care.
  const Tensor many_rows = concat({rows, ones({3000, 2}, f64)});
  CHECK(typed(run(mode, first_row, {ones({2, 1}, f64), many_rows})[0]) == "f64 [[1], [2]]");
  CHECK(cotangent(mode, [](In x) { return sum(sigmoid(x)); }, tensor({-1000., 0., 1000.})) == "f64 [0, 0.25, 0]");
}

TEST_CASE("corners and ties have fixed cotangents") {
  const std::string mode = each_mode();
  CHECK(cotangent(mode, [](In x) { return sum(relu(x) + abs(x)); }, tensor({-1.F, 0.F, 1.F})) == "f32 [-1, 0, 2]");
  CHECK(cotangent(mode, [](In x) { return max(x); }, tensor({2.F, 1.F, 2.F})) == "f32 [0.5, 0, 0.5]");
  CHECK(cotangent(
            mode, [](In x) { return sum(maximum(x, 1) + 4 * minimum(2, x)); }, arange(4, f32)) == "f32 [4, 4.5, 3, 1]");
  CHECK(cotangent(mode, [](In x) { return sum(clip(x, 1, 3)); }, arange(5, f32)) == "f32 [0, 0.5, 1, 0.5, 0]");
  CHECK(cotangent(mode, [](In x) { return sum(sign(x)); }, tensor({-1.F, 0.F, 1.F})) == "f32 [0, 0, 0]");
  CHECK(cotangent(
            mode, [](In x) { return sum(norm(x, 1)); }, tensor({{0.F, 0.F}, {3.F, 4.F}})) ==
        "f32 [[0, 0], [0.6, 0.8]]");
  CHECK(cotangent(mode, [](In x) { return square(norm(x)); }, zeros({2}, f64)) == "f64 [0, 0]");
  CHECK(cotangent(mode, [](In x) { return sum(pow(x, 0) + pow(x, 2)); }, tensor({0.F, 3.F})) == "f32 [0, 6]");
}

TEST_CASE("a gradient has its argument's dtype, and is zero where it is cut or unused") {
  const std::string mode = each_mode();
  CHECK(cotangent(mode, [](In x) { return sum(x * tensor({2., 3.})); }, tensor({1.F, 1.F})) == "f32 [2, 3]");
  CHECK(cotangent(mode, [](In x) { return x * stop_gradient(x); }, 3.0) == "f64 3");
  CHECK(cotangent(mode, [](In x) { return sum(astype(astype(x, i32), f32)); }, ones({2})) == "f32 [0, 0]");
  CHECK(cotangent(mode, [](In) { return Tensor(1.0); }, ones({2})) == "f32 [0, 0]");
  CHECK(cotangent(mode, [](In x) { return sum(x); }, ones({0, 2})) == typed(zeros({0, 2})));
}

TEST_CASE("nested gradients keep their arguments apart") {
  const std::string mode = each_mode();
  const auto outer = [](In x) { return x * grad([&](In y) { return x + y * y; }, x); };
  CHECK(cotangent(mode, outer, 3.0) == "f64 12");
  const auto second = [](In x) { return grad([](In y) { return square(2 * y) * (y * y + 1); }, x); };
  CHECK(cotangent(mode, second, 0.0) == "f64 8");
  const auto fourth = [&](In x) { return grad([&](In y) { return grad(second, y); }, x); };
  CHECK(cotangent(mode, fourth, 0.5) == "f64 96");
}

TEST_CASE("gradients come in the form of their arguments, after the function's whole result") {
  const auto body = [](const Tensors& x) {
    const auto loss = [](const Tensors& list, std::array<Tensor, 1>& array, const std::pair<Tensor, Tensor>& pair) {
      array[0] *= 5;
      return std::pair(list[0] * list[1] + array[0] + pair.second, list[0] + 1);
    };
    const auto [value, list, array, pair] = value_and_grad(loss, x, std::array{x[0]}, std::pair(x[0], x[0]));
    return Tensors{stack({value.first, value.second, list[0], list[1], array[0], pair.first, pair.second})};
  };
  CHECK(text(run(each_mode(), body, {2.0, 3.0})[0]) == "[18, 3, 3, 2, 5, 0, 1]");
}

TEST_CASE("bad losses and arguments are named, and the next gradient works") {
  const std::string mode = each_mode();
  const auto error = [&](const auto& function, In x) { return error_of([&] { cotangent(mode, function, x); }); };
  CHECK_THAT(error([](In x) { return x; }, ones({2})),
             Catch::ContainsSubstring("must be a floating scalar, but is f32[2]"));
  CHECK_THAT(error([](In x) { return argmax(x); }, ones({2})), Catch::ContainsSubstring("scalar, but is i64[]"));
  CHECK_THAT(error([](In x) { return sum(x); }, arange(2)), Catch::ContainsSubstring("with respect to i32[2]"));
  CHECK(cotangent(mode, [](In x) { return x * x; }, 4.0) == "f64 8");
}

TEST_CASE("a value that outlives its gradient is a constant to the next") {
  Tensor kept;
  grad([&](In x) { return kept = x * x; }, 3.0);
  CHECK(text(grad([&](In x) { return kept * x; }, 3.0)) == "9");
}

}  // namespace graph::testing
