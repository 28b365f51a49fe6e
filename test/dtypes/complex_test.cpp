// Complex tensors: promotion, movement, gradients, files and errors. reference_test.cpp has their values.
#include <chrono>
#include <complex>
#include <numbers>

#include "ops/modes.h"
#include "support/scratch_folder.h"
#include "transforms/forward.h"

namespace graph::testing {
namespace {

using namespace std::complex_literals;
using Catch::Matchers::ContainsSubstring;

Tensor pattern(const Shape& shape, double seed) {
  return reshape(sin(seed + 0.7 * square(arange(shape.elements(), f64))), shape);
}

Tensors moved(Tensor x) {
  x[1] = x[0][2];
  x[tensor({0, 2})] = x[3];
  const Tensor picked = take(transpose(x), tensor({2, 0}));
  return {x,
          pad(flip(picked, 1), 1),
          concat({x, x}, 1),
          where(arange(20) > 9, x, 0),
          x[4][5],
          triu(x),
          scatter_add(x, tensor({1, 1}), x.at(0, 0, 2)),
          broadcast_to(x[5][1], {3, 9}),
          transpose(x)};
}

using Function = std::function<Tensor(const Tensor&)>;

/// Of a complex tensor of shape [3, 4].
std::vector<Function> differentiable_functions() {
  return {[](const Tensor& z) { return z * z - conj(z) / (z + 3) + 2 / z; },
          [](const Tensor& z) { return abs(z) * sign(z); },
          [](const Tensor& z) { return sqrt(z) + exp(z) + log(z) + log1p(z); },
          [](const Tensor& z) { return sin(z) + cos(z) + tanh(z) + tan(z) + sinh(z) + cosh(z) + expm1(z); },
          [](const Tensor& z) {
            return asin(z) + 2 * acos(z) + atan(z) + asinh(z) + acosh(z) + atanh(z) + log2(z) * log10(z);
          },
          [](const Tensor& z) { return cumprod(z) + var(z) + stddev(z, 0); },
          [](const Tensor& z) { return pow(z, 2) + pow(z, flip(z)) + pow(1.5, z); },
          [](const Tensor& z) { return prod(z, 1) + mean(z) + norm(z); },
          [](const Tensor& z) { return prod(z[0]) * dot(z[1], z[2]); },
          [](const Tensor& z) { return cumsum(z)[tensor({2, 0, 2})]; },
          [](const Tensor& z) { return solve(matmul(z, transpose(z)) + 4 * eye(3), z); },
          [](const Tensor& z) { return fft::fft(z, 5) + fft::ifft(z, 5, 1, "ortho"); },
          [](const Tensor& z) { return fft::rfft(real(z), 6) + fft::rfft(imag(z), 7); },
          [](const Tensor& z) { return fft::irfft(z) + fft::hfft(z, 6); },
          [](const Tensor& z) { return fft::irfft(z, 5, 0); },
          [](const Tensor& z) { return fft::irfftn(fft::fftshift(fft::rfftn(imag(z)), 0)); }};
}

/// A real function of the parts of `z`, which are the two rows of `x`.
Tensor loss(const Function& f, const Tensor& x) {
  const Tensor y = f(x[0] + 1i * x[1]);
  return sum(sin(real(y)) + square(imag(y) + 0.5));
}

}  // namespace

TEST_CASE("a float beside a complex dtype gives the wider precision, and a complex number is weak") {
  const auto promoted = [](const Tensor& a, const Tensor& b) { return typed(a * b); };
  CHECK(promoted(ones({}, f64), ones({}, c64)) == "c128 (1,0)");
  CHECK(promoted(ones({}, f16), ones({}, c64)) == "c64 (1,0)");
  CHECK(promoted(ones({}, i64), ones({}, c64)) == "c64 (1,0)");
  CHECK(promoted(ones({}, f32), 2i) == "c64 (0,2)");
  CHECK(promoted(ones({}, bf16), 2i) == "c64 (0,2)");
  CHECK(promoted(ones({}, f64), 2if) == "c128 (0,2)");
  CHECK(promoted(ones({}, c64), 2i) == "c64 (0,2)");
  CHECK(promoted(ones({}, c64), 0.5) == "c64 (0.5,0)");
  CHECK(promoted(ones({}, i32), 2i) == "~c128 (0,2)");
  CHECK(promoted(ones({}, f16), ones({}, bf16)) == "f32 1");
  CHECK(promoted(std::numeric_limits<double>::infinity(), 1.0 + 2i) == "~c128 (inf,inf)");
}

TEST_CASE("complex tensors are made from and read as std::complex") {
  const Tensor z = tensor({1.0 + 2i, -0.5i});
  CHECK(typed(z) == "c128 [(1,2), (-0,-0.5)]");
  CHECK(typed(tensor(std::vector{1.0F + 2if})) == "c64 [(1,2)]");
  CHECK(z[0].item<std::complex<float>>() == 1.0F + 2if);
  CHECK(Tensor(3).item<std::complex<double>>() == 3.0);
  CHECK(z.to_vector<std::complex<double>>() == std::vector{1.0 + 2i, -0.5i});
  CHECK(z.to_vector<bool>() == std::vector{true, true});
  CHECK(typed(arange(2, c64) + eye(2, c64)[0]) == "c64 [(1,0), (1,0)]");
  CHECK(typed(linspace(0, 2i, 3, c128)) == "c128 [(0,0), (0,1), (0,2)]");
}

TEST_CASE("complex elements are moved as their parts would be") {
  const DType dtype = GENERATE(c64, c128);
  const Tensor x = astype(pattern({12, 20}, 1), f32), y = astype(pattern({12, 20}, 2), f32);
  const Tensors found = run(each_mode_and_size(), [](const Tensors& in) { return moved(in[0]); },
                            {astype(x, dtype) + 1i * astype(y, dtype)});
  Tensors reals, imags;
  for (const Tensor& each : found) {
    CHECK(each.dtype() == dtype);
    reals.push_back(astype(real(each), f32));
    imags.push_back(astype(imag(each), f32));
  }
  check_close(reals, moved(x), 1e-6);
  check_close(imags, moved(y), 1e-6);
}

TEST_CASE("as many c128 elements as fit in registers reach a kernel of the library, and come back") {
  const Tensor z = pattern({8}, 1) + 1i * pattern({8}, 2);
  const Body body = [](const Tensors& in) { return Tensors{cumprod(in[0] + 1) + fft::fft(in[0] * 2)}; };
  check_close(run(each_mode(), body, {z}), body({z}));
}

TEST_CASE("derivatives through complex values agree with differences") {
  constexpr double kStep = 1e-6;
  const std::string mode = GENERATE(as<std::string>{}, "eager", "jit", "interpreter, all open");
  const Tensor x = pattern({2, 3, 4}, 1), direction = pattern({2, 3, 4}, 2);
  int number = 0;
  for (const Function& f : differentiable_functions()) {
    CAPTURE(mode, number++);
    const auto of = [&](const Tensor& at) { return loss(f, at); };
    const auto difference = [&](const Function& g) {
      return (g(x + kStep * direction) - g(x - kStep * direction)) / (2 * kStep);
    };
    const Body derivative = [&](const Tensors& in) { return Tensors{sum(grad(of, in[0]) * in[1])}; };
    const auto along = [&](const Tensor& at) { return derivative({at, direction})[0]; };
    const double tolerance = 1e-6 * (1 + abs(difference(of)).item<double>());
    check_close(run(mode, derivative, {x, direction}), {difference(of)}, tolerance);
    if (mode != "eager") continue;
    check_close({sum(grad(along, x) * direction) / difference(along)}, {full({}, 1.0)}, 1e-5);
    const Tensor expected = difference(of);
    autodiff::Forward forward;
    const Tensor result = of(detail::make_tensor(forward.with_tangent(detail::read(x), detail::read(direction))));
    check_close({detail::make_tensor(forward.tangent_of(detail::read(result)))}, {expected}, tolerance);
  }
}

TEST_CASE("the gradients of abs and prod are right at zero") {
  const Tensor x = tensor({0., 3.});
  CHECK(typed(grad([](const Tensor& y) { return sum(abs(y * 1i)); }, x)) == "f64 [0, 1]");
  CHECK(typed(grad([](const Tensor& y) { return real(prod(y * 1i)); }, x)) == "f64 [-3, 0]");
}

TEST_CASE("a saved graph has complex values and transforms, and any batch size") {
  const test::ScratchFolder folder;
  const std::string path = (folder.path() / "file").string();
  const Body body = [](const Tensors& in) {
    return Tensors{exp(fft::rfft(in[0]) * 0.25i), fft::irfft(in[0], 5) * (1.0 + 1i)};
  };
  const Graph graph = traced(body, {pattern({2, 6}, 1)}, "interpreter, rows open");
  graph.save(path);
  const Tensors found = load(path)({pattern({5, 6}, 2)}), expected = body({pattern({5, 6}, 2)});
  for (const int i : {0, 1}) CHECK(max(abs(found[i] - expected[i])).item<double>() < 1e-14);
  CHECK_THAT(error_of([&] { graph.export_onnx(path); }), ContainsSubstring("export_onnx: "));
}

TEST_CASE("a transform of a large prime length takes no quadratic time") {
  constexpr int kPrime = 100'003, kFrequency = 4321;
  const Tensor angles = astype(arange(kPrime, i64) * kFrequency % kPrime, f64) * (2 * std::numbers::pi / kPrime);
  CHECK(max(abs(fft::fft(exp(1i * angles), none, -1, "forward") - one_hot(kFrequency, kPrime))).item<double>() < 1e-13);
}

TEST_CASE("a NaN spreads over its own line of a transform, and no further") {
  Tensor x = ones({2, 53});
  x[0][3] = std::numeric_limits<float>::quiet_NaN();
  CHECK(typed(sum(isnan(fft::rfft(x)), 1)) == "i64 [27, 0]");
}

TEST_CASE("an op that has no meaning for complex numbers says so by name") {
  const Tensor z = tensor({{1.0 + 2i, 3i}, {1i, 2i}});
  const std::string mode = GENERATE("eager", "interpreter");
  const std::vector<std::pair<std::string, Function>> refusing{
      {"operator<", [](const Tensor& x) { return x < 1; }},
      {"operator%", [](const Tensor& x) { return x % 2; }},
      {"maximum", [](const Tensor& x) { return maximum(1, x); }},
      {"clip", [](const Tensor& x) { return clip(x, 0, 1); }},
      {"top_k", [](const Tensor& x) { return top_k(x, 1).first; }},
      {"trunc", [](const Tensor& x) { return trunc(x); }},
      {"signbit", [](const Tensor& x) { return signbit(x); }},
      {"atan2", [](const Tensor& x) { return atan2(x, 1); }},
      {"mod", [](const Tensor& x) { return mod(x, 2); }},
      {"lgamma", [](const Tensor& x) { return lgamma(x); }},
      {"sort", [](const Tensor& x) { return sort(x, 0, true); }},
      {"searchsorted", [](const Tensor& x) { return searchsorted(arange(2), x); }},
      {"interp", [](const Tensor& x) { return interp(x, arange(2), arange(2)); }},
      {"floor", [](const Tensor& x) { return floor(x); }},
      {"ceil", [](const Tensor& x) { return ceil(x); }},
      {"erf", [](const Tensor& x) { return erf(x); }},
      {"relu", [](const Tensor& x) { return relu(x); }},
      {"sigmoid", [](const Tensor& x) { return sigmoid(x); }},
      {"max", [](const Tensor& x) { return max(x); }},
      {"argmin", [](const Tensor& x) { return argmin(x); }},
      {"sort", [](const Tensor& x) { return sort(x); }},
      {"argsort", [](const Tensor& x) { return argsort(x); }},
      {"softmax", [](const Tensor& x) { return softmax(x); }},
      {"logsumexp", [](const Tensor& x) { return logsumexp(x); }},
      {"cholesky", [](const Tensor& x) { return cholesky(x); }},
      {"rfft", [](const Tensor& x) { return fft::rfft(x); }}};
  for (const auto& [name, f] : refusing) {
    const Body body = [&f = f](const Tensors& in) { return Tensors{f(in[0])}; };
    CHECK_THAT(error_of([&] { run(mode, body, {z}); }),
               ContainsSubstring(name + ": needs real numbers, but got c128[2, 2]"));
  }
  CHECK_THAT(error_of([&] { astype(z, f64); }),
             ContainsSubstring("c128[2, 2] to f64, which would drop its imaginary part"));
  CHECK_THAT(error_of([&] { z[0][0].item<double>(); }), ContainsSubstring("item: needs real numbers"));
  CHECK_THAT(error_of([&] { grad([](const Tensor& x) { return sum(abs(x)); }, z); }),
             ContainsSubstring("pass its real and imaginary parts"));
  CHECK_THAT(error_of([&] { grad([&](const Tensor& x) { return sum(x * z); }, 1.0); }),
             ContainsSubstring("grad: needs real numbers"));
}

TEST_CASE("a transform names what is wrong with its arguments") {
  const Tensor x = ones({3, 1});
  CHECK(error_of([&] { fft::fft(x, 0); }) == "fft: cannot transform 0 points on axis 1 of shape [3, 1]");
  CHECK(error_of([&] { fft::irfft(x); }) == "irfft: cannot transform 0 points on axis 1 of shape [3, 1]");
  CHECK_THAT(error_of([&] { fft::ifft(x, none, 2); }),
             ContainsSubstring("ifft: axis 2") && ContainsSubstring("[3, 1]"));
  CHECK_THAT(error_of([&] { fft::fft(x, 2, 0, "unit"); }), ContainsSubstring(R"(or "ortho", but is "unit")"));
  CHECK(error_of([&] { fft::fftn(x, none, {0, -2}); }) == "fftn: axes [0, -2] name an axis of shape [3, 1] twice");
  CHECK(error_of([&] { fft::rfftn(x, {2, 2}, 0); }) == "rfftn: got 2 lengths for 1 axes of shape [3, 1]");
  CHECK(error_of([&] { fft::fftfreq(0); }) == "fftfreq: there are no frequencies for 0 points");
  CHECK(error_of([&] { fft::fftfreq(3, 1, i32); }) == "fftfreq: the dtype must be a real floating one, not i32");
}

TEST_CASE("bitcast keeps the bits, and needs a dtype of the same size") {
  const Body body = [](const Tensors& in) {
    return Tensors{bitcast(in[0], i32), bitcast(bitcast(in[0], u32) ^ 0x80000000U, f32), bitcast(in[0][0] * 1i, u64),
                   bitcast(in[0] > 0, i8), bitcast(astype(in[0], bf16), f16)};
  };
  std::vector<std::string> found;
  for (const Tensor& result : run(each_mode_and_size(), body, {tensor({1.F, -2.F})})) found.push_back(typed(result));
  CHECK(found == std::vector<std::string>{"i32 [1065353216, -1073741824]", "f32 [-1, 2]", "u64 4575657221408423936",
                                          "i8 [1, 0]", "f16 [1.875, -2]"});
  CHECK(error_of([] { bitcast(ones({2}), f64); }) == "bitcast: an element of f32[2] has 4 bytes, but one of f64 has 8");
  CHECK_THAT(error_of([] { bitcast(ones({2}, u8), boolean); }), ContainsSubstring("compare it with 0"));
}

TEST_CASE("a detour through f16 is not optimised away, though it has more digits than bf16") {
  const Body body = [](const Tensors& in) { return Tensors{astype(astype(in[0], f16), f32)}; };
  CHECK(typed(run(each_mode(), body, {astype(tensor({1e6, 1.}), bf16)})[0]) == "f32 [inf, 1]");
}

}  // namespace graph::testing
