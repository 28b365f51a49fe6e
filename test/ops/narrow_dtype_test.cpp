// bf16, which is stored in 16 bits and computed as f32.
#include <bit>
#include <cmath>

#include "modes.h"
#include "support/scratch_folder.h"

namespace graph::testing {

TEST_CASE("a cast to bf16 gives the nearest value, and from a tie the even one") {
  std::vector<float> given, expected;
  for (std::uint32_t upper = 0; upper < 0x7f80; upper += 3) {
    for (const std::uint32_t lower : {0U, 0x7fffU, 0x8000U, 0x8001U}) {
      const bool goes_up = lower > 0x8000 || (lower == 0x8000 && upper % 2 == 1);
      const float sign = upper % 4 == 0 ? -1 : 1;
      given.push_back(sign * std::bit_cast<float>(upper << 16 | lower));
      expected.push_back(sign * std::bit_cast<float>((upper + (goes_up ? 1 : 0)) << 16));
    }
  }
  const Body body = [](const Tensors& in) { return Tensors{astype(in[0], bf16), astype(in[1], bf16)}; };
  const Tensors out =
      run(each_mode_and_size(), body, {tensor(given), tensor({std::bit_cast<float>(0x7f800001U), 3.4e38F})});
  CHECK(out[0].to_vector<float>() == expected);
  CHECK(typed(out[1]) == "bf16 [nan, inf]");
}

TEST_CASE("bf16 is rounded after each op, but once for a sum or a product of matrices") {
  const Body body = [](const Tensors& in) {
    const Tensor &x = in[0], &ones = in[1];
    return Tensors{x + 1 + 1,
                   x * tensor({1.F, 1.F}),
                   x * tensor({1, 2}),
                   sum(ones),
                   dot(ones + 1 / 128., ones + 1 / 128.),
                   matmul(reshape(ones, {1, -1}), reshape(ones, {-1, 1})),
                   mean(ones),
                   exp(x / 256),
                   x > 100,
                   argmax(x),
                   astype(x * 1e10, i32),
                   arange(3, bf16),
                   sort(x)};
  };
  std::vector<std::string> found;
  for (const Tensor& result : run(each_mode_and_size(), body, {astype(tensor({256, 3}), bf16), ones({1000}, bf16)})) {
    found.push_back(typed(result));
  }
  CHECK(found == std::vector<std::string>{"bf16 [256, 5]", "f32 [256, 3]", "bf16 [256, 6]", "bf16 1000", "bf16 1016",
                                          "bf16 [[1000]]", "bf16 1", "bf16 [2.71875, 1.01562]", "boolean [true, false]",
                                          "i64 0", "i32 [2147483647, 2147483647]", "bf16 [0, 1, 2]", "bf16 [3, 256]"});
}

TEST_CASE("bf16 is arranged and indexed as f32 is") {
  const auto arranged = [](Tensor x) {
    x[1] = 7;
    x[tensor({0, 2})] = x[3];
    const Tensor picked = take(transpose(x), tensor({2, 0}));
    return Tensors{x, pad(flip(picked, 1), 1), concat({x, x}, 1), where(x > 9, x, 0),
                   scatter_add(x, tensor({1, 1}), x.at(0, 0, 2))};
  };
  const Tensor x = reshape(arange(240, f32) % 100, {12, 20});
  const Tensors expected = arranged(x);
  const Tensors found =
      run(each_mode_and_size(), [&](const Tensors& in) { return arranged(in[0]); }, {astype(x, bf16)});
  for (std::size_t i = 0; i < found.size(); ++i) CHECK(typed(found[i]) == typed(astype(expected[i], bf16)));
}

TEST_CASE("the gradient by a bf16 tensor is bf16") {
  const Body body = [](const Tensors& in) {
    return Tensors{grad([](const Tensor& x) { return sum(x * x) + x[0]; }, in[0])};
  };
  CHECK(typed(run(each_mode(), body, {astype(tensor({1.5, -2.}), bf16)})[0]) == "bf16 [4, -4]");
}

TEST_CASE("bf16 is saved to safetensors, and refused where it has no form") {
  const test::ScratchFolder folder;
  const std::string path = (folder.path() / "file").string();
  const Tensor x = astype(tensor({1.5, -2.}), bf16);
  save_safetensors(path, {{"x", x}});
  CHECK(typed(load_safetensors(path).at("x")) == "f32 [1.5, -2]");
  CHECK_THAT(error_of([&] { save_npy(path, x); }), Catch::Matchers::Contains("NumPy has no bf16"));
  Generator generator;
  CHECK_THAT(error_of([&] { uniform(generator, {2}, bf16); }), Catch::Matchers::Contains("must be f32 or f64"));
}

}  // namespace graph::testing
