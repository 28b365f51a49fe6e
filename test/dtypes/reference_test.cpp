// The small and the complex dtypes and the Fourier transforms against NumPy, eagerly and on each back end.
#include <complex>
#include <map>

#include "ops/modes.h"

namespace graph::testing {
namespace {

using Function = std::function<Tensor(const Tensor& a, const Tensor& b)>;
using Functions = std::map<std::string, Function>;

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GIVES(...) [=](const Tensor& a, [[maybe_unused]] const Tensor& b) { return __VA_ARGS__; }

void add_transforms(Functions& all) {
  for (const auto& [name, each] : std::map<std::string, decltype(&fft::fft)>{{"fft", fft::fft},
                                                                             {"ifft", fft::ifft},
                                                                             {"rfft", fft::rfft},
                                                                             {"irfft", fft::irfft},
                                                                             {"hfft", fft::hfft},
                                                                             {"ihfft", fft::ihfft}}) {
    const auto transform = each;
    all[name] = GIVES(transform(a, none, -1, "backward"));
    all[name + "_padded_ortho"] = GIVES(transform(a, 9, 1, "ortho"));
    all[name + "_cut_forward"] = GIVES(transform(a, 2, 0, "forward"));
  }
  for (const auto& [name, each] : std::map<std::string, decltype(&fft::fftn)>{
           {"fftn", fft::fftn}, {"ifftn", fft::ifftn}, {"rfftn", fft::rfftn}, {"irfftn", fft::irfftn}}) {
    const auto transform = each;
    all[name] = GIVES(transform(a, none, none, "backward"));
    all[name + "_of_two_axes"] = GIVES(transform(a, {6, -1}, {-1, 0}, "ortho"));
  }
  for (const int n : {1, 2, 7, 12, 45, 53, 188}) {
    all["irfft_to_" + text(n)] = GIVES(fft::irfft(a, n));
    all["fftfreq_" + text(n)] = GIVES(fft::fftfreq(n, a[0], f64));
    all["rfftfreq_" + text(n)] = GIVES(fft::rfftfreq(n, a[0], f64));
  }
  all.insert({{"fftshift", GIVES(fft::fftshift(a))},
              {"ifftshift", GIVES(fft::ifftshift(a))},
              {"fftshift_of_last_axis", GIVES(fft::fftshift(a, -1))},
              {"ifftshift_of_last_axis", GIVES(fft::ifftshift(a, {2}))}});
}

/// By the names of make_reference.py.
Functions functions() {
  Functions all{{"expm1", GIVES(expm1(a))},
                {"log2", GIVES(log2(a))},
                {"log10", GIVES(log10(a))},
                {"reciprocal", GIVES(reciprocal(a))},
                {"tan", GIVES(tan(a))},
                {"sinh", GIVES(sinh(a))},
                {"cosh", GIVES(cosh(a))},
                {"asin", GIVES(asin(a))},
                {"acos", GIVES(acos(a))},
                {"atan", GIVES(atan(a))},
                {"asinh", GIVES(asinh(a))},
                {"acosh", GIVES(acosh(a))},
                {"atanh", GIVES(atanh(a))},
                {"isinf", GIVES(isinf(a))},
                {"var", GIVES(var(a))},
                {"stddev", GIVES(stddev(a))},
                {"unique_values", GIVES(unique_values(a))},
                {"isin", GIVES(isin(a, b))},
                {"cumprod", GIVES(cumprod(a, 0))},
                {"add", GIVES(a + b)},
                {"subtract", GIVES(a - b)},
                {"multiply", GIVES(a * b)},
                {"divide", GIVES(a / b)},
                {"fmod", GIVES(a % b)},
                {"less", GIVES(a < b)},
                {"equal", GIVES(a == b)},
                {"not_equal", GIVES(a != b)},
                {"bitwise_xor", GIVES(a ^ b)},
                {"left_shift", GIVES(a << b)},
                {"right_shift", GIVES(a >> b)},
                {"negative", GIVES(-a)},
                {"invert", GIVES(~a)},
                {"bitcast_to_u16", GIVES(bitcast(a, u16))},
                {"maximum", GIVES(maximum(a, b))},
                {"pow", GIVES(pow(a, b))},
                {"dot", GIVES(dot(a, b))},
                {"matmul", GIVES(matmul(a, b))},
                {"solve", GIVES(solve(a, b))},
                {"sum", GIVES(sum(a, 0))},
                {"prod", GIVES(prod(a, 0))},
                {"cumsum", GIVES(cumsum(a, 0))},
                {"abs", GIVES(abs(a))},
                {"sign", GIVES(sign(a))},
                {"sort", GIVES(sort(a))},
                {"argmax", GIVES(argmax(a))},
                {"min", GIVES(min(a))},
                {"mean", GIVES(mean(a))},
                {"norm", GIVES(norm(a))},
                {"real", GIVES(real(a))},
                {"imag", GIVES(imag(a))},
                {"conj", GIVES(conj(a))},
                {"square", GIVES(square(a))},
                {"sqrt", GIVES(sqrt(a))},
                {"exp", GIVES(exp(a))},
                {"log", GIVES(log(a))},
                {"log1p", GIVES(log1p(a))},
                {"sin", GIVES(sin(a))},
                {"cos", GIVES(cos(a))},
                {"tanh", GIVES(tanh(a))},
                {"isnan", GIVES(isnan(a))},
                {"isfinite", GIVES(isfinite(a))}};
  for (const DType dtype : {i8, i16, u16, f16, f64}) all["to_" + text(dtype)] = GIVES(astype(a, dtype));
  add_transforms(all);
  return all;
}

struct Case {
  std::string title, function;
  Tensors inputs;
  Tensor expected;
};

std::vector<Case> cases() {
  const std::map<std::string, Tensor> members = load_npz("reference.npz");
  std::vector<Case> all;
  for (const auto& [title, expected] : members) {
    Case each{title, "", {}, expected};
    std::istringstream words(title);
    words >> each.function;
    for (std::string input; words >> input;) each.inputs.push_back(members.at(input));
    if (!each.inputs.empty()) all.push_back(each);
  }
  return all;
}

/// An error is relative to the element, or to 1 where larger terms may have cancelled.
void check_elements(const Tensor& found, const Case& each) {
  using Complex = std::complex<double>;
  const DType dtype = each.expected.dtype(), real = detail::real_dtype(dtype);
  REQUIRE(text(found.dtype()) + text(found.shape()) == text(dtype) + text(each.expected.shape()));
  const double tolerance = real == f32 ? 4e-6 : real == f64 ? 1e-13 : 0;
  const bool cancels = each.function.find("fft") != std::string::npos || each.function == "solve";
  const std::vector<Complex> actual = found.to_vector<Complex>(), expected = each.expected.to_vector<Complex>();
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double most = tolerance * (std::abs(expected[i] / 2.0) + (cancels ? 1 : 0));
    const auto agree = [&](double a, double e) {
      return a == e || (std::isnan(a) && std::isnan(e)) ||
             (std::isfinite(e) && std::abs(a - e) <= (std::isfinite(most) ? most : tolerance));
    };
    if (agree(actual[i].real(), expected[i].real()) && agree(actual[i].imag(), expected[i].imag())) continue;
    FAIL_CHECK(std::setprecision(17) << "element " << i << " is " << actual[i] << ", not " << expected[i]);
  }
}

}  // namespace

TEST_CASE("small dtypes, complex numbers and Fourier transforms give NumPy's values") {
  constexpr std::size_t kCasesPerGraph = 16;
  const std::string mode = GENERATE(as<std::string>{}, "eager", "interpreter", "jit", "jit, all open");
  const Functions calls = functions();
  const std::vector<Case> all = cases();
  REQUIRE(all.size() > 250);
  for (std::size_t first = 0; first < all.size(); first += kCasesPerGraph) {
    const auto batch = std::span(all).subspan(first, std::min(kCasesPerGraph, all.size() - first));
    Tensors inputs;
    for (const Case& each : batch) inputs.insert(inputs.end(), {each.inputs.front(), each.inputs.back()});
    const Body body = [&](const Tensors& in) {
      Tensors results;
      for (const Case& each : batch)
        results.push_back(calls.at(each.function)(in[2 * results.size()], in[2 * results.size() + 1]));
      return results;
    };
    INFO(mode << ", in the graph that starts with " << batch.front().title);
    const Tensors results = run(mode, body, inputs);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      INFO(batch[i].title);
      check_elements(results[i], batch[i]);
    }
  }
}

}  // namespace graph::testing
