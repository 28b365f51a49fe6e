// A tensor as a value: copies, weakness, assignments and what it tells the host.
#include <climits>

#include "modes.h"

namespace graph::testing {

template <class Axis>
constexpr bool kCompilesAsAxis = requires(Tensor x, Axis axis) { max(x, axis); };
static_assert(kCompilesAsAxis<std::size_t> && !kCompilesAsAxis<double> && !kCompilesAsAxis<Tensor>);
static_assert(std::is_nothrow_move_constructible_v<Tensor> && std::is_nothrow_move_assignable_v<Tensor>);
static_assert(!std::is_assignable_v<Tensor, int>, "a write to a temporary would be lost");
static_assert(std::input_iterator<Tensor::Iterator> && std::input_iterator<Range::Iterator>);

TEST_CASE("a copy never sees later writes") {
  Tensor x = tensor({1, 2, 3, 4});
  const Tensor copy = x, reshaped = reshape(x, {2, 2}), window = x.at(0, 0, 4);
  x[0] = 9;
  x += 1;
  CHECK(text(x) == "[10, 3, 4, 5]");
  CHECK(text(copy) == "[1, 2, 3, 4]");
  CHECK(text(reshaped) == "[[1, 2], [3, 4]]");
  CHECK(text(window) == "[1, 2, 3, 4]");

  Tensor view = reshape(copy, {2, 2});
  view[1][1] = 0;
  CHECK(text(copy) == "[1, 2, 3, 4]");
}

TEST_CASE("an empty tensor can be copied but not used") {
  const Tensor empty;
  Tensor copy = empty;
  CHECK_THAT(error_of([&] { copy += 1; }), Catch::Matchers::StartsWith("operator+=: the tensor is empty"));
  CHECK_THAT(error_of([&] { empty.dtype(); }), Catch::Matchers::StartsWith("dtype: the tensor is empty"));
  copy = 2;
  CHECK(typed(copy) == "~i32 2");
}

TEST_CASE("numbers become weak scalars of their type") {
  enum Colour : std::uint8_t { kRed = 7 };
  CHECK(typed(true) == "~boolean true");
  CHECK(typed('a') == "~i32 97");
  CHECK(typed(std::uint8_t{200}) == "~u8 200");
  CHECK(typed(short{-2}) == "~i32 -2");
  CHECK(typed(ULLONG_MAX) == "~u64 18446744073709551615");
  CHECK(typed(0.5F) == "~f32 0.5");
  CHECK(typed(0.5L) == "~f64 0.5");
  CHECK(typed(kRed) == "~i32 7");
}

TEST_CASE("braces and vectors make ordinary tensors") {
  CHECK(typed(tensor({1U, 2U}, {2, 1})) == "u32 [[1], [2]]");
  CHECK(typed(tensor({1.5F})) == "f32 [1.5]");
  CHECK(typed(tensor({{1}, {2}})) == "i32 [[1], [2]]");
  CHECK(typed(tensor({{{1., 2.}}, {{3., 4.}}})) == "f64 [[[1, 2]], [[3, 4]]]");
  CHECK(typed(tensor({Tensor(1), Tensor(2.5)})) == "f64 [1, 2.5]");
  CHECK(typed(tensor(std::vector<bool>{true, false})) == "boolean [true, false]");
  CHECK(typed(tensor(std::vector<short>{1, 2, 3, 4}, {-1, 2})) == "i32 [[1, 2], [3, 4]]");
  CHECK(error_of([] { tensor({{1, 2}, {3}}); }) == "tensor: shapes [2] and [1] differ");
  CHECK(error_of([] { tensor(std::vector{1, 2, 3}, {2, 2}); }) ==
        "tensor: cannot arrange the 3 elements of shape [3] as [2, 2]");
}

TEST_CASE("a weak operand yields to an ordinary one of its kind or a higher one") {
  const auto body = [](const Tensors& in) -> Tensors {
    const Tensor &floats = in[0], &bytes = in[1], &half = in[2];
    return {floats * half,
            bytes + 100,
            bytes * half,
            (floats > 1) * half,
            (floats > 1) * half + floats,
            stack({half, half})[0],
            (bytes > 1) + (bytes > 1),
            astype(half, f64) + floats};
  };
  const Tensors out = run(each_mode(), body, {tensor({1.F, 3.F}), astype(tensor({1, 200}), u8), 0.5});
  CHECK(typed(out[0]) == "f32 [0.5, 1.5]");
  CHECK(typed(out[1]) == "u8 [101, 44]");
  CHECK(typed(out[2]) == "~f64 [0.5, 100]");
  CHECK(typed(out[3]) == "~f64 [0, 0.5]");
  CHECK(typed(out[4]) == "f32 [1, 3.5]");
  CHECK(typed(out[5]) == "~f64 0.5");
  CHECK(typed(out[6]) == "i32 [0, 2]");
  CHECK(typed(out[7]) == "f64 [1.5, 3.5]");
}

TEST_CASE("only comparisons with a weak integer are exact") {
  CHECK(text(tensor({1U}) > -1) == "[true]");
  CHECK(text(Tensor(-1) < Tensor(0UL)) == "true");
  CHECK(text(tensor({1U}) > tensor({-1})) == "[false]");
}

TEST_CASE("a compound assignment keeps an ordinary dtype unless the operand is of a higher kind") {
  const auto added = [](Tensor a, const Tensor& b) { return typed(a += b); };
  CHECK(added(tensor({1.F}), tensor({0.5})) == "f32 [1.5]");
  CHECK(added(tensor({1}), tensor({2L})) == "i32 [3]");
  CHECK(added(tensor({1}), tensor({0.5F})) == "f32 [1.5]");
  CHECK(added(tensor({true}), tensor({true})) == "boolean [true]");
  CHECK(added(1, tensor({2L, 3L})) == "i64 [3, 4]");
  CHECK(added(1, 2) == "~i32 3");

  Tensor x = tensor({7});
  x /= tensor({1L << 32});
  CHECK(typed(x) == "i32 [0]");
}

TEST_CASE("each compound assignment is its operator, on a tensor and on an element") {
  const auto steps = [](auto&& target) {
    return std::vector{text(target() += 9),  text(target() -= 2),  text(target() *= 5),  text(target() /= 3),
                       text(target() %= 7),  text(target() |= 9),  text(target() &= 13), text(target() ^= 7),
                       text(target() <<= 3), text(target() >>= 1), text(++target()),     text(target()++),
                       text(--target()),     text(target()--),     text(target())};
  };
  const std::vector<std::string> expected{"10", "8",  "40", "13", "6",  "15", "13", "10",
                                          "80", "40", "41", "41", "41", "41", "40"};
  Tensor scalar = 1, vector = tensor({0, 1});
  CHECK(steps([&]() -> Tensor& { return scalar; }) == expected);
  CHECK(steps([&] { return vector[1]; }) == expected);
  CHECK(text(vector) == "[0, 40]");
}

TEST_CASE("members describe a tensor") {
  const Tensor x = zeros({2, 3}, i64);
  CHECK(x.dtype() == i64);
  CHECK(x.shape() == Shape{2, 3});
  CHECK(x.shape(-1) == 3);
  CHECK(x.ndim() == 2);
  CHECK(x.size() == 6);
  CHECK(x.to(cpu).device() == cpu);
  CHECK(error_of([&] { x.shape(2); }) == "shape: axis 2 is out of range for shape [2, 3]");
}

TEST_CASE("elements reach the host converted") {
  CHECK(tensor({-2.75}).item<int>() == -2);
  CHECK(tensor({1e30}).item<int>() == INT_MAX);
  CHECK(Tensor(0.25).item<bool>());
  CHECK(Tensor(2).item<DType>() == i32);
  CHECK(Tensor(70000).item<short>() == static_cast<short>(70000));
  CHECK(tensor({{1.5F}, {0.F}}).to_vector<long long>() == std::vector<long long>{1, 0});
  CHECK(tensor({2, 0}).to_vector<bool>() == std::vector{true, false});
  CHECK(static_cast<bool>(tensor({{3}})));
  CHECK(error_of([] { ones({2}).item<int>(); }) == "item: the tensor must have one element, but has shape [2]");
  CHECK(error_of([] { static_cast<void>(!ones({0})); }) ==
        "operator bool: the tensor must have one element, but has shape [0]");
}

TEST_CASE("a staged value cannot reach the host") {
  const auto use = GENERATE(
      as<void (*)(const Tensor&)>{}, [](const Tensor& x) { x.item<int>(); },
      [](const Tensor& x) { x.to_vector<int>(); }, [](const Tensor& x) { text(x); },
      [](const Tensor& x) { static_cast<void>(!x); });
  const auto body = [&](const Tensors& in) {
    use(in[0]);
    return in;
  };
  CHECK_THAT(error_of([&] { run("interpreter", body, {tensor({1})}); }),
             Catch::Matchers::ContainsSubstring("is needed on the host, but is not known while tracing"));
}

TEST_CASE("iteration yields the rows as they are when reached") {
  Tensor x = tensor({{1, 2}, {3, 4}});
  std::string seen;
  for (const Tensor& row : x) {
    seen += text(row);
    x[1][0] = 9;
  }
  CHECK(seen == "[1, 2][9, 4]");
  CHECK(error_of([] { Tensor(1).end(); }) == "cannot iterate over a tensor of shape []");
}

}  // namespace graph::testing
