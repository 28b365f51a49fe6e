// What the back end asks of the driver.
#include "cuda/gpu.h"

namespace graph::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Leaves this many bytes beyond what is in use, for as long as it lives.
class Headroom {
 public:
  explicit Headroom(std::size_t bytes) : before_(stand_in_counts().memory_limit) {
    // Asking for too much makes the allocator give back all that it keeps.
    CHECK_THROWS(full({1 << 30}, Tensor(1.0).to(cuda)));
    stand_in_counts().memory_limit = stand_in_counts().memory_in_use + bytes;
  }
  Headroom(const Headroom&) = delete;
  Headroom& operator=(const Headroom&) = delete;
  ~Headroom() { stand_in_counts().memory_limit = before_; }

 private:
  std::size_t before_;
};

[[graph::function]] Tensor spread_sum(const Tensor& x) { return sum(cumsum(expand_dims(x, 1) * x, 0)); }

[[graph::function]] Tensor halved(Tensor x) {
  while (max(x) > 1) x /= 2;
  return x;
}

[[graph::function]] Tensor trained(const Tensor& x, Tensor w) {
  for (int step = 0; step < 2; ++step)
    w -= 1e-3 * grad([&](const Tensor& at) { return mean(square(tanh(matmul(x, at)))); }, w);
  return w;
}

[[graph::function]] Tensor layer(const Tensor& x, const Tensor& w) { return matmul(x, transpose(w)); }

TEST_CASE("after ten batch sizes a call is still one launch and one wait, and needs no compiler", "[stand-in]") {
  const Tensor w = whole_numbers({64, 48}, f32) / 100, there = w.to(cuda);
  stand_in::Controls first_call, second_call;
  for (int batch = 200; batch < 310; batch += 11) {
    const Tensor x = whole_numbers({batch, 64}, f32) / 10, given = x.to(cuda);
    Tensor found;
    first_call = cost_of([&] { trained(given, there); });
    second_call = cost_of([&] { found = trained(given, there); });
    run_eagerly(true);
    CHECK(max(abs(found.to(cpu) - trained(x, w))).item<double>() < 1e-6);
    run_eagerly(false);
    CHECK(second_call.launches == 1);
    CHECK(second_call.waits == 1);
    CHECK(second_call.copies == 0);
  }
  CHECK(first_call.compilations == 0);
}

TEST_CASE("a product reads weights where they lie, so a trace takes no memory for them", "[stand-in]") {
  const DType dtype = GENERATE(f32, bf16, f16);
  CAPTURE(dtype);
  const Tensor w = whole_numbers({512, 512}, dtype, 2), there = w.to(cuda);
  const auto check_rows = [&](std::int64_t rows) {
    const Tensor x = whole_numbers({rows, 512}, dtype, 2);
    CHECK(same_elements(layer(x.to(cuda), there), matmul(x, transpose(w))));
  };
  check_rows(2);
  const Headroom room(200 << 10);
  check_rows(3);
}

TEST_CASE("a product follows its factors to new addresses, also odd ones", "[stand-in]") {
  const Tensor all = whole_numbers({3, 81, 61}, bf16, 2), there = all.to(cuda), x = whole_numbers({40, 61}, bf16, 2);
  for (int i = 0; i < 3; ++i) CHECK(same_elements(layer(x.to(cuda), there[i]), matmul(x, transpose(all[i]))));
}

TEST_CASE("results stay on the device, and eager ops do not wait", "[stand-in]") {
  Tensor x = full({10000}, 8.F).to(cuda);
  x = halved(halved(x * 2 + x));
  const stand_in::Controls cost = cost_of([&] { x = halved(x * 2 + x); });
  CHECK(cost.launches == 3);
  CHECK(cost.waits == 1);
  CHECK(cost.copies == 0);
  CHECK(cost.allocations == 0);
  CHECK(cost.compilations == 0);
}

TEST_CASE("a graph's scalar result is read without another wait", "[stand-in]") {
  const Tensor total = spread_sum(ones({4}).to(cuda));
  CHECK(cost_of([&] { CHECK(total.item<float>() == 40); }).waits == 0);
}

TEST_CASE("running out of memory is an error, and the next call works", "[stand-in]") {
  Tensor x = ones({1000}).to(cuda);
  const Headroom room(1 << 20);
  CHECK_THROWS_MATCHES(spread_sum(x), Error, Catch::Matchers::Predicate<Error>([](const Error& error) {
                         return std::string(error.what()).starts_with("out of memory on cuda");
                       }));
  CHECK_THROWS_WITH(expand_dims(x, 1) * x, ContainsSubstring("out of memory on cuda"));
  CHECK(spread_sum(narrow(x, 0, 0, 4)).item<float>() == 40);
}

TEST_CASE("blocks that are kept, and idle graphs, give way to a new tensor", "[stand-in]") {
  const Tensor one = astype(1, f32).to(cuda), x = full({400}, one);
  const Headroom room(2 << 20);
  CHECK(spread_sum(x).item<double>() == Approx(400.0 * 400 * 401 / 2));
  for (const int count : {400'000, 300'000, 440'000}) CHECK(full({count}, one)[-1].item<float>() == 1);
  CHECK(spread_sum(x).item<double>() == Approx(400.0 * 400 * 401 / 2));
}

}  // namespace
}  // namespace graph::test
