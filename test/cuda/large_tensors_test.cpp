// Sizes at which work is cut into chunks, passes and blocks.
#include <limits>

#include "cuda/gpu.h"
#include "support/as_graph.h"

namespace graph::test {
namespace {

using Tensors = std::vector<Tensor>;

/// Requires the CPU's results, eagerly and of a graph.
void check_on_gpu(const Tensors& inputs, const std::function<Tensors(const Tensors&)>& body, double tolerance = 0) {
  const Tensors expected = body(inputs);
  Tensors moved;
  for (const Tensor& input : inputs) moved.push_back(input.to(cuda));
  staging::Function function("check_on_gpu", __FILE__, __LINE__);
  const Tensors of_graph = staging::call<Tensors>(function, {{"inputs", staging::Object::of(moved)}},
                                                  [&] { return body(staging::wholly_read(moved)); });
  CHECK(function.cache().statistics().backend == "cuda");
  for (const Tensors& got : {body(moved), of_graph}) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      CAPTURE(i);
      REQUIRE((got[i].dtype() == expected[i].dtype() && got[i].shape() == expected[i].shape()));
      CHECK(max(abs(astype(got[i].to(cpu), f64) - expected[i])).item<double>() <= tolerance);
    }
  }
}

TEST_CASE("reductions and running sums of long rows, long columns and many lines") {
  const Shape shape = GENERATE(Shape{140001}, Shape{3, 5003}, Shape{5003, 3}, Shape{300, 70}, Shape{2, 900, 33});
  CAPTURE(shape);
  check_on_gpu({whole_numbers(shape, f32, 100)}, [](const Tensors& in) {
    const int axis = in[0].ndim() / 2;
    return Tensors{sum(in[0], 0),    max(in[0], axis),    argmax(in[0], axis),
                   argmin(in[0], 0), cumsum(in[0], axis), cumsum(in[0], 0)};
  });
}

TEST_CASE("the first NaN wins across chunks, and sorts last") {
  Tensor x = whole_numbers({20000}, f64);
  x[17000] = x[12345] = std::numeric_limits<double>::quiet_NaN();
  check_on_gpu(
      {x}, [](const Tensors& in) { return Tensors{argmax(in[0]), argmin(in[0]), isnan(max(in[0])), argsort(in[0])}; });
}

TEST_CASE("sorts are stable along either axis") {
  check_on_gpu({whole_numbers({131, 97}, i32)},
               [](const Tensors& in) { return Tensors{argsort(in[0], 0), argsort(in[0], 1)}; });
}

TEST_CASE("of many writes to one place the last wins, and sums take them all") {
  const Tensors inputs{whole_numbers({50, 3}, f64), whole_numbers({3000}, i64, 45),
                       whole_numbers({3000, 3}, f64, 1000)};
  check_on_gpu(inputs, [](const Tensors& in) {
    Tensor written = in[0];
    written[in[1]] = in[2];
    return Tensors{written, std::get<1>(value_and_grad([&](const Tensor& x) { return sum(x[in[1]] * in[2]); }, in[0]))};
  });
}

TEST_CASE("products of transposed, sliced, shared and partly broadcast factors") {
  const DType dtype = GENERATE(f32, f64, i32);
  const Tensors inputs{whole_numbers({70, 50}, dtype), whole_numbers({70, 60}, dtype),
                       whole_numbers({2, 1, 40, 70}, dtype), whole_numbers({1, 3, 70, 20}, dtype)};
  check_on_gpu(inputs, [](const Tensors& in) {
    return Tensors{matmul(transpose(in[0]), in[1]), matmul(in[0], transpose(narrow(in[1], 1, 5, 50))),
                   matmul(in[2], in[1]), matmul(in[2], in[3]), matmul(in[1] + 1, transpose(in[1]))};
  });
}

TEST_CASE("a batch of factorisations") {
  const Tensor noise = whole_numbers({12, 24, 24}, f64);
  const auto body = [](const Tensors& in) { return Tensors{solve(in[0], in[1]), cholesky(in[2])}; };
  check_on_gpu({noise + eye(24, f64), whole_numbers({12, 24, 2}, f64),
                matmul(noise, transpose(noise, {0, 2, 1})) + eye(24, f64)},
               body, 1e-8);
}

TEST_CASE("a generator gives the CPU's stream") {
  check_on_gpu({astype(7, i64)}, [](const Tensors& in) {
    Generator generator(in[0]);
    return Tensors{uniform(generator, {10000}), uniform(generator, {3}, f64)};
  });
}

}  // namespace
}  // namespace graph::test
