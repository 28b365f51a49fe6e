#include <cmath>
#include <cstdint>

#include "modes.h"

namespace graph::testing {

// Seed 0 is its own scrambling, so these are the generator's first outputs from state 0.
TEST_CASE("uniform numbers are the high bits of SplitMix64") {
  const std::vector<std::uint64_t> bits{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f};
  Generator wide, narrow(0);
  const auto doubles = uniform(wide, {3}, f64).to_vector<double>();
  for (std::size_t i = 0; i < bits.size(); ++i) {
    CHECK(doubles[i] == std::ldexp(static_cast<double>(bits[i] >> 11U), -53));
    CHECK(uniform(narrow, {}).item<double>() == std::ldexp(static_cast<double>(bits[i] >> 40U), -24));
  }
}

TEST_CASE("a copy of a generator repeats its draws, and another seed does not") {
  Generator original(7), neighbour(8), from_tensor(tensor({std::uint8_t{7}}));
  Generator copy = original;
  const Tensor first = uniform(original, {100}, f64);
  CHECK(all(first == uniform(copy, {100}, f64)).item<bool>());
  CHECK(all(first == uniform(from_tensor, {100}, f64)).item<bool>());
  CHECK_FALSE(any(first == uniform(original, {100, 1}, f64)).item<bool>());
  CHECK_FALSE(any(first == uniform(neighbour, {100, 1}, f64)).item<bool>());
}

// The margins are about four standard errors.
TEST_CASE("random numbers have the moments of their distributions") {
  const DType dtype = GENERATE(f32, f64);
  Generator generator(1);
  const Tensor u = uniform(generator, {100'000}, dtype), z = normal(generator, {100'000}, dtype);
  const auto average = [](const Tensor& x) { return mean(x).item<double>(); };
  CHECK((u.dtype() == dtype && z.dtype() == dtype));
  CHECK(all((u >= 0) & (u < 1)).item<bool>());
  CHECK(average(u) == Approx(0.5).margin(0.004));
  CHECK(average(square(u - 0.5)) == Approx(1. / 12).margin(0.001));
  CHECK(average(z) == Approx(0).margin(0.013));
  CHECK(average(square(z)) == Approx(1).margin(0.018));
  CHECK(average(square(square(z))) == Approx(3).margin(0.125));
  CHECK(average(z * (u - 0.5)) == Approx(0).margin(0.004));
}

TEST_CASE("every mode draws the same stream") {
  const auto body = [](const Tensors& in) {
    Generator generator(in[0]);
    return Tensors{normal(generator, {40}, f64), uniform(generator, {5, 9}), uniform(generator, {}, f64)};
  };
  const Tensors got = run(each_mode(), body, {-12345}), want = body({-12345});
  CHECK(max(abs(got[0] - want[0])).item<double>() < 1e-13);
  CHECK(all(got[1] == want[1]).item<bool>());
  CHECK((got[2] == want[2]).item<bool>());
}

TEST_CASE("a wrong seed, dtype or shape throws and draws nothing") {
  CHECK(error_of([] { Generator(0.5); }) == "Generator: the seed must be one integer, but got f64[]");
  CHECK(error_of([] { Generator(tensor({1, 2})); }) == "Generator: the seed must be one integer, but got i32[2]");
  Generator generator, fresh;
  CHECK(error_of([&] { uniform(generator, {2}, i32); }) == "uniform: the dtype must be f32 or f64, not i32");
  CHECK(error_of([&] { normal(generator, {2, -1}); }) == "normal: the shape [2, -1] has a negative dimension");
  CHECK(uniform(generator, {0, 3}).shape() == Shape{0, 3});
  CHECK((uniform(generator, {}) == uniform(fresh, {})).item<bool>());
}

TEST_CASE("discrete draws have their distributions, and are the same in every mode") {
  constexpr int kDraws = 20000;
  const Body body = [](const Tensors& in) {
    Generator rng(in[0]);
    const Tensor dice = random::integers(rng, -2, 4, {kDraws}), coins = random::bernoulli(rng, 0.25, {kDraws});
    const Tensor logits = broadcast_to(log(tensor({0.5, 0.0, 0.2, 0.3})) + 1e3, {kDraws, 4});
    const Tensor classes = random::categorical(rng, logits);
    const Tensor huge = random::integers(rng, 0, std::uint64_t{3} << 62U, {kDraws}, u64);
    return Tensors{bincount(dice + 2, 6), bincount(coins, 2), bincount(classes, 4), bincount(huge >> 62, 3),
                   random::permutation(rng, 50)};
  };
  const Tensors found = run(each_mode(), body, {full({}, 3)});
  check_close(found, body({full({}, 3)}), 0);
  const Tensors shares{full({6}, 1.0 / 6), tensor({0.75, 0.25}), tensor({0.5, 0.0, 0.2, 0.3}), full({3}, 1.0 / 3)};
  for (std::size_t i = 0; i < shares.size(); ++i) check_close({astype(found[i], f64) / kDraws}, {shares[i]}, 0.015);
  CHECK(found[2][1] == 0);
  CHECK(all(sort(found[4]) == arange(50)));
  CHECK(any(found[4] != arange(50)));
}

TEST_CASE("a generator goes on from its state") {
  Generator rng(5);
  (void)normal(rng, {7});
  Generator resumed = Generator::from_state(rng.state());
  check_close({uniform(resumed, {4})}, {uniform(rng, {4})}, 0);
  CHECK(error_of([] { Generator::from_state(1); }) == "from_state: a generator's state is one u64, but got i32[]");
}

TEST_CASE("a draw with impossible parameters throws") {
  Generator rng;
  CHECK(error_of([&] { random::integers(rng, 3, 3, {2}); }) == "integers: low must be less than high");
  CHECK(error_of([&] { random::integers(rng, 0, 257, {2}, u8); }) == "integers: the bounds do not fit the dtype");
  CHECK(error_of([&] { random::bernoulli(rng, NAN, {2}); }) == "bernoulli: a probability must be from 0 to 1");
  CHECK(error_of([&] { random::categorical(rng, full({2}, -INFINITY)); }) ==
        "categorical: the largest logit of each line must be finite");
}

}  // namespace graph::testing
