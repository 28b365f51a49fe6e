// What small reference values cannot show: large and degenerate inputs, corners of gradients, and saved graphs.
#include <complex>
#include <limits>
#include <set>

#include "core/parallel_for.h"
#include "operands/interceptor.h"
#include "ops/modes.h"
#include "primitives/nn/by_gathers.h"
#include "primitives/nn/convolution.h"
#include "primitives/nn/pooling.h"

namespace graph::testing {
namespace {

using In = const Tensor&;
using namespace linalg;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Tensor noise(const Shape& shape, int seed = 1) {
  Generator random(seed);
  return normal(random, shape, f64);
}

Tensor unqualified_trace(Tensor& x) {
  using graph::values::trace, linalg::trace;
  return trace(x, 0);
}

/// A sum of shifted products, for two axes and one group.
Tensor conv_by_taps(In x, In w) {
  const std::int64_t rows = x.shape(2) - w.shape(2) + 1, columns = x.shape(3) - w.shape(3) + 1;
  Tensor total = 0;
  for (std::int64_t i = 0; i < w.shape(2); ++i) {
    for (std::int64_t j = 0; j < w.shape(3); ++j)
      total += einsum("nchw,oc->nohw", x(ellipsis, Slice(i, i + rows), Slice(j, j + columns)), w(ellipsis, i, j));
  }
  return total;
}

}  // namespace

TEST_CASE("the SVD of large matrices with equal and zero singular values is orthogonal, and gives the matrix") {
  const Tensor turn = qr(noise({40, 40})).first, steps = astype(arange(40) / 13, f64);
  const Tensor k = reshape(arange(40 * 23), {40, 23});
  for (const Tensor& a : {noise({40, 23}), noise({23, 40}), ones({40, 33}, f64), turn, matmul(turn * steps, turn),
                          triu(ones({40, 40}, f64)), astype(k % 7 == 0, f64), zeros({20, 30}, f64),
                          noise({20, 20}) * 1e-200, noise({20, 20}) * 1e200}) {
    const auto [u, s, vh] = svd(a);
    const Tensor scale = maximum(max(abs(a)), 1e-300);
    check_close({matmul(u, transpose(u)), matmul(vh, transpose(vh)), svdvals(a) / scale,
                 matmul(slice(u, 1, 0, s.size()) * s, slice(vh, 0, 0, s.size())) / scale},
                {eye(a.shape(0), f64), eye(a.shape(1), f64), s / scale, a / scale});
  }
}

TEST_CASE("the SVD is right for sparse matrices of ones, of which Eigen's quick method gets a few wrong") {
  Generator random(3);
  for (int trial = 0; trial < 60; ++trial) {
    const Tensor a = astype(uniform(random, {26, 26}) < 0.05, f64);
    const auto [u, s, vh] = svd(a);
    check_close({matmul(u * s, vh), matmul(transpose(u), u), svdvals(a)}, {a, eye(26, f64), s});
  }
}

TEST_CASE("least squares leaves no more than rounding of an ill-conditioned system that has a solution") {
  const Tensor a = pow(expand_dims(linspace(0, 1, 40, f64), 1), arange(13, f64)), b = sum(a, 1);
  check_close({matmul(a, lstsq(a, b))}, {b}, 1e-12);
}

TEST_CASE("gradients hold at singular matrices and at equal eigenvalues") {
  const std::string mode = each_mode_and_size();
  const auto gradient = [&](Tensor (*loss)(In), In at) {
    return run(mode, [&](const Tensors& x) { return Tensors{grad(loss, x[0])}; }, {at});
  };
  const Tensor twice = diag(tensor({2., 2., 5.})), identity = eye(3, f64);
  check_close(gradient([](In a) { return sum(det(a)); },
                       tensor({{{1., 2.}, {2., 4.}}, {{1., 2.}, {3., 4.}}, {{0., 0.}, {0., 0.}}})),
              {tensor({{{4., -2.}, {-2., 1.}}, {{4., -3.}, {-2., 1.}}, {{0., 0.}, {0., 0.}}})});
  check_close(gradient([](In a) { return sum(grad(det, a)); }, identity), {3 * identity - 1});
  check_close(gradient([](In a) { return sum(pinv(a)); }, identity), {-ones({3, 3}, f64)});
  check_close(gradient([](In a) { return sum(eigh(a).eigenvalues); }, twice), {identity});
  check_close(gradient([](In a) { return sum(svd(a).s); }, twice), {identity});
  check_close(gradient([](In a) { return eigh(a).eigenvectors[0][2]; }, twice),
              {tensor({{0., 0., 0.}, {0., 0., 0.}, {1. / 3, 0., 0.}})});
  check_close(gradient([](In a) { return vector_norm(a, none, false, 3); }, 0 * identity), {0 * identity});
}

TEST_CASE("a matrix or an image that the loss does not use adds no NaN to a gradient") {
  const std::string mode = each_mode_and_size();
  const Tensor pair = stack({tensor({{2., 1.}, {1., 3.}}), full({2, 2}, kNan)});
  for (Tensor (*function)(In) :
       {+[](In a) { return det(a); }, +[](In a) { return slogdet(a).logabsdet; },
        +[](In a) { return try_cholesky(a).factor; }, +[](In a) { return solve_triangular(a, a, true); },
        +[](In a) { return einsum("bij,bjk->bik", a, a); }, +[](In a) { return nn::conv(a, expand_dims(a[0], 0)); }}) {
    const auto loss = [&](In a) { return sum(function(a)[0]); };
    const Tensor alone = grad(loss, slice(pair, 0, 0, 1));
    check_close(run(mode, [&](const Tensors& x) { return Tensors{grad(loss, x[0])}; }, {pair}),
                {concat({alone, 0 * alone})});
  }
}

TEST_CASE("a convolution of many tiles and its gradients equal sums of products, on any number of threads") {
  const int threads = parallel::thread_count();
  for (const Shape& shape : {Shape{2, 40, 19, 23}, Shape{50, 40, 4, 4}}) {
    const Tensor x = noise(shape), w = noise({5, 40, 3, 2}, 2);
    const auto results = [&](Tensor (*function)(In, In)) {
      const auto [loss, by_x, by_w] = value_and_grad([&](In a, In b) { return sum(sin(function(a, b))); }, x, w);
      return Tensors{function(x, w), by_x, by_w};
    };
    const auto plain = [](In a, In b) { return nn::conv(a, b); };
    parallel::set_thread_count(1);
    const Tensors alone = results(plain);
    parallel::set_thread_count(3);
    check_close(results(plain), alone, 0);
    parallel::set_thread_count(threads);
    check_close(alone, results(conv_by_taps), 1e-10);
  }
}

/// Holds each convolution and pool against the gathers and products that a GPU runs in its place.
struct Comparison final : ops::Interceptor {
  ops::Operand apply(ir::Op op, std::span<ops::Operand> operands, const ir::Attributes& attributes) override {
    if (!ops::moves_windows(op)) return ops::compute(op, operands, attributes);
    const ops::Operand spelt = ops::by_gathers(op, operands, attributes);
    const ops::Interception none(nullptr);
    ops::Operand own = ops::compute(op, operands, attributes);
    const auto finite = [](In x) { return where(isnan(x), 1e9, maximum(in_double(x), -1e9)); };
    check_close({finite(detail::make_tensor(spelt))}, {finite(detail::make_tensor(own))});
    seen.insert(op);
    return own;
  }
  std::set<ir::Op> seen;
};

TEST_CASE("gathers and products give what the kernels of convolutions and pools give") {
  Comparison comparison;
  const Tensor x = noise({2, 4, 5, 6, 4}), w = noise({6, 2, 2, 3, 1}, 2), y = noise({2, 6, 2, 2, 2}, 3),
               ties = round(x);
  const Shape steps{3, 1, 2, 1, 2, 1};
  const std::array parts{detail::read(x), detail::read(w), detail::read(y)};
  const ops::Interception comparing(&comparison);
  for (const ops::ConvPart part : {ops::kConvInput, ops::kConvWeights, ops::kConvOutput})
    ops::conv_part(part, parts, ops::shape(parts[part]), steps);
  for (const ir::Op op : {ops::max_pool_op(), ops::max_pool_positions_op()})
    ops::apply(op, {.shape = {3, 2, 4}, .axes = {2, 1, 3, 1, 0, 2}}, detail::read(ties));
  CHECK(comparison.seen.size() == 5);
}

TEST_CASE("each kernel of a convolution or a pool is right at the edges of its vectors and blocks") {
  // Sums of small integers are exact in any order.
  const auto whole = [](const Shape& shape, DType dtype) { return astype(round(3 * noise(shape)), dtype); };
  Comparison comparison;
  const ops::Interception comparing(&comparison);
  for (const DType dtype : {f32, f64}) {
    for (const std::int64_t outputs : {1, 3, 7, 16, 37, 64}) {
      CAPTURE(dtype, outputs);
      nn::conv(whole({3, 62, 6, 7}, dtype), whole({2 * outputs, 31, 3, 3}, dtype), {.padding = 1, .groups = 2});
      nn::conv(whole({2, 2, 5, 87}, dtype), whole({outputs, 2, 2, 3}, dtype), {.stride = {2, 1}, .dilation = {1, 2}});
      nn::conv(whole({2, 3, 5, 6, 9}, dtype), whole({outputs, 3, 2, 1, 3}, dtype), {.stride = 2});
      nn::conv(whole({1, 1, 4101}, dtype), whole({outputs, 1, 3}, dtype));
    }
    const Tensor ties = whole({2, 2, 3, 5, 41}, dtype), gaps = where(ties > 2, NAN, where(ties < 0, -INFINITY, ties));
    for (const std::int64_t stride : {1, 2, 3}) nn::max_pool(gaps, {2, 3, 4}, {.stride = stride, .padding = {1, 1, 2}});
  }
  CHECK(comparison.seen.size() == 2);
}

TEST_CASE("a 3 by 3 convolution of many channels is right at odd edges, and beside large and infinite elements") {
  const auto whole = [](const Shape& shape) { return astype(round(3 * noise(shape)), f32); };
  for (const Shape& shape : {Shape{3, 32, 9, 10}, Shape{2, 144, 36, 33}, Shape{1, 32, 3, 203}}) {
    CAPTURE(shape);
    Tensor x = whole(shape);
    const Tensor w = abs(whole({64, shape[1], 3, 3})) + 1;
    const auto exact = [&] { return astype(nn::conv(astype(x, f64), astype(w, f64)), f32); };
    check_close({nn::conv(x, w)}, {exact()}, 0);
    x(0, 0, 0, 0) = 1e30;
    const auto beside = [](In y) { return slice(y, 3, 1, y.shape(3)); };
    check_close({beside(nn::conv(x, w))}, {beside(exact())}, 0);
    x(0, 1, 1, 2) = INFINITY;
    CHECK(all(isinf(nn::conv(x, w)) == isinf(exact())).item<bool>());
  }
}

TEST_CASE("a large input with a weight of zero leaves a convolution's output alone") {
  Tensor x = astype(round(3 * noise({2, 32, 9, 11})), f32), w = abs(astype(round(3 * noise({64, 32, 3, 3})), f32)) + 1;
  w(Slice(), 5, Slice(), 2) = 0;
  const Tensor expected = nn::conv(x, w);
  x(Slice(), 5, Slice(), -1) = 1e12;
  check_close({nn::conv(x, w)}, {expected}, 0);
}

TEST_CASE("max_pool gives its gradient to the first of ties") {
  check_close({grad([](In x) { return sum(nn::max_pool(x, 2)); }, ones({1, 1, 2, 2}))},
              {reshape(tensor({1.F, 0.F, 0.F, 0.F}), {1, 1, 2, 2})});
}

TEST_CASE("the trace of a tensor is that of linalg, though a tensor can be called") {
  Tensor x = eye(3);
  CHECK(text(unqualified_trace(x)) == "3");
}

TEST_CASE("einsum multiplies in an order that keeps its products small") {
  const Tensor long_vector = ones({1 << 21}, f64);
  CHECK(einsum("i,j,i,j", long_vector, long_vector, long_vector, long_vector).item<double>() == 0x1p42);
}

TEST_CASE("narrow dtypes are rounded once") {
  const Tensor a = astype(noise({3, 3}), bf16), wide = astype(a, f32), x = reshape(a, {1, 1, 3, 3});
  const Tensor wide_x = astype(x, f32);
  check_close(
      {einsum("ij,jk,kl", a, a, a), vecdot(a, a), lstsq(a, a[0]), det(a), svdvals(a), nn::conv(x, x),
       nn::avg_pool(x, 3), nn::gelu(a)},
      {astype(einsum("ij,jk,kl", wide, wide, wide), bf16), astype(vecdot(wide, wide), bf16),
       astype(lstsq(wide, wide[0]), bf16), astype(det(wide), bf16), astype(svdvals(wide), bf16),
       astype(nn::conv(wide_x, wide_x), bf16), astype(nn::avg_pool(wide_x, 3), bf16), astype(nn::gelu(wide), bf16)},
      0);
}

TEST_CASE("complex numbers give the right result, or are refused by name") {
  const Tensor z = noise({2, 2}) + noise({2, 2}, 2) * std::complex(0., 1.);
  check_close({abs(matmul(inv(z), z)), abs(einsum("ij,jk", z, z) - matmul(z, z)), abs(vecdot(z, z)), matrix_norm(z),
               abs(linalg::trace(z) - z[0][0] - z[1][1])},
              {eye(2, f64), zeros({2, 2}, f64), sum(square(abs(z)), 1), norm(abs(z)), zeros({}, f64)});
  CHECK_THAT(error_of([&] { svd(z); }), Catch::Matchers::StartsWith("svd: needs real numbers"));
  CHECK_THAT(error_of([&] { nn::gelu(z); }), Catch::Matchers::StartsWith("gelu: needs real numbers"));
}

TEST_CASE("a saved graph takes any number of images or rows") {
  const std::string mode = GENERATE("interpreter, rows open", "jit, rows open");
  const Body body = [&](const Tensors& x) {
    const Tensor maps = nn::max_pool(nn::conv(x[0], noise({3, 2, 3, 3}, 2), {.padding = 1}), 2),
                 rows = einsum("nchw,ncwh->nc", maps, maps);
    return Tensors{rows, svd(rows).u, lstsq(rows, x[0](Slice(), 0, 0, 0)), det(maps)};
  };
  const Graph graph = traced(body, {noise({4, 2, 4, 4})}, mode);
  for (const int images : {1, 2, 6})
    check_close(graph({noise({images, 2, 4, 4})}), body({noise({images, 2, 4, 4})}), 1e-9);
}

}  // namespace graph::testing
