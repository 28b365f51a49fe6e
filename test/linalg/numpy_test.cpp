// `linalg`, the contractions and `nn` against NumPy, SciPy and PyTorch, eagerly and on each back end.
#include <cmath>
#include <set>
#include <span>

#include "ops/numpy_cases.h"

namespace graph::testing {
namespace {

/// A case's arguments, and what follows the colon in its name.
struct Call {
  const Tensor& operator[](std::size_t position) const { return tensors.at(position); }
  Shape list(std::size_t first, std::size_t count) const {
    return detail::dimensions(std::vector(integers), first, first + count);
  }
  /// Of a convolution or a pool, whose lists each have one number for an axis.
  Shape option(std::size_t position, std::size_t axes) const { return list(position * axes, axes); }

  Tensors tensors;
  std::vector<std::int64_t> integers;
  std::string text;
};

using Function = std::function<Tensors(const Call&)>;

Function unary(Tensor (*function)(const Tensor&)) {
  return [=](const Call& c) { return Tensors{function(c[0])}; };
}

template <class Pair>
Tensors both(const Pair& results) {
  const auto& [first, second] = results;
  return {first, second};
}

Function pool(Tensor (*function)(const Tensor&, const nn::PerAxis&, const nn::PoolOptions&)) {
  return [=](const Call& c) {
    const std::size_t axes = c.integers.size() / 3;
    return Tensors{function(c[0], c.option(0, axes), {c.option(1, axes), c.option(2, axes)})};
  };
}

OptionalTensor tolerance(const Call& c) { return c.tensors.size() > 1 ? OptionalTensor(c[1]) : OptionalTensor(none); }

const std::map<std::string, Function>& functions() {
  using namespace linalg;
  static const std::map<std::string, Function> kFunctions{
      {"eigh", [](const Call& c) { return both(eigh(c[0])); }},
      {"eigvalsh", unary(eigvalsh)},
      {"inv", unary(inv)},
      {"det", unary(det)},
      {"svdvals", unary(svdvals)},
      {"lu_factor", [](const Call& c) { return both(lu_factor(c[0])); }},
      {"slogdet", [](const Call& c) { return both(slogdet(c[0])); }},
      {"try_cholesky", [](const Call& c) { return both(try_cholesky(c[0])); }},
      {"upper_cholesky", [](const Call& c) { return Tensors{cholesky(c[0], true)}; }},
      {"complete_qr", [](const Call& c) { return both(qr(c[0], "complete")); }},
      {"svd",
       [](const Call& c) {
         const auto [u, s, vh] = svd(c[0], false);
         return Tensors{u, s, vh};
       }},
      {"pinv", [](const Call& c) { return Tensors{pinv(c[0], tolerance(c))}; }},
      {"matrix_rank", [](const Call& c) { return Tensors{matrix_rank(c[0], tolerance(c))}; }},
      {"lu_solve", [](const Call& c) { return Tensors{lu_solve(lu_factor(c[0]), c[1])}; }},
      {"cholesky_solve", [](const Call& c) { return Tensors{cholesky_solve(c[0], c[1])}; }},
      {"solve_triangular", [](const Call& c) { return Tensors{solve_triangular(c[0], c[1], c.integers[0] != 0)}; }},
      {"lstsq", [](const Call& c) { return Tensors{lstsq(c[0], c[1])}; }},
      {"matrix_power", [](const Call& c) { return Tensors{matrix_power(c[0], c.integers[0])}; }},
      {"vector_norm",
       [](const Call& c) {
         const Axes axes = c.integers.size() > 1 ? Axes(c.list(1, c.integers.size() - 1)) : Axes(none);
         return Tensors{vector_norm(c[0], axes, c.integers[0] != 0, std::stod(c.text))};
       }},
      {"matrix_norm",
       [](const Call& c) {
         const bool keepdims = c.integers[0] != 0, is_named = c.text == "fro" || c.text == "nuc";
         return Tensors{is_named ? matrix_norm(c[0], keepdims, c.text)
                                 : matrix_norm(c[0], keepdims, std::stod(c.text))};
       }},
      {"diagonal", [](const Call& c) { return Tensors{diagonal(c[0], c.integers[0])}; }},
      {"trace", [](const Call& c) { return Tensors{linalg::trace(c[0], c.integers[0])}; }},
      {"cross", [](const Call& c) { return Tensors{cross(c[0], c[1], c.integers[0])}; }},
      {"vecdot", [](const Call& c) { return Tensors{vecdot(c[0], c[1], c.integers[0])}; }},
      {"matrix_transpose", [](const Call& c) { return Tensors{matrix_transpose(c[0])}; }},
      {"einsum", [](const Call& c) { return Tensors{einsum(c.text, c.tensors)}; }},
      {"tensordot",
       [](const Call& c) {
         if (c.integers.size() > 1) return Tensors{tensordot(c[0], c[1], {c.list(0, 2), c.list(2, 2)})};
         return Tensors{c.integers.empty() ? tensordot(c[0], c[1]) : tensordot(c[0], c[1], c.integers[0])};
       }},
      {"conv",
       [](const Call& c) {
         const std::size_t n = c.integers.size() / 3;
         return Tensors{nn::conv(c[0], c[1], {c.option(0, n), c.option(1, n), c.option(2, n), c.integers.back()})};
       }},
      {"conv_transpose",
       [](const Call& c) {
         const std::size_t n = c.integers.size() / 4;
         return Tensors{nn::conv_transpose(
             c[0], c[1], {c.option(0, n), c.option(1, n), c.option(2, n), c.integers.back(), c.option(3, n)})};
       }},
      {"max_pool", pool(nn::max_pool)},
      {"avg_pool", pool(nn::avg_pool)},
      {"softplus", unary(nn::softplus)},
      {"log_sigmoid", unary(nn::log_sigmoid)},
      {"gelu", unary(nn::gelu)},
      {"silu", unary(nn::silu)},
  };
  return kFunctions;
}

std::string name_of(const NumpyCase& each) { return each.op.substr(0, each.op.find(':')); }

/// Runs the cases as one graph, since a compilation costs more than a case.
Tensors run_together(const std::string& mode, std::span<const NumpyCase> cases) {
  Tensors inputs;
  for (const NumpyCase& each : cases)
    inputs.insert(inputs.end(), each.arguments.tensors.begin(), each.arguments.tensors.end());
  const auto body = [&](const Tensors& staged) {
    Tensors results;
    auto next = staged.begin();
    for (const NumpyCase& each : cases) {
      const auto first = std::exchange(next, next + std::ssize(each.arguments.tensors));
      const Call call{{first, next}, each.arguments.integers, each.op.substr(each.op.find(':') + 1)};
      for (const Tensor& result : functions().at(name_of(each))(call)) results.push_back(result);
    }
    return results;
  };
  return run(mode, body, inputs);
}

/// Errors are relative to each element of an activation or a norm, and otherwise to the largest.
void check_result(const std::string& op, const Tensor& found, const Tensor& wanted) {
  static const std::set<std::string> kUncancelled{"softplus", "log_sigmoid", "silu", "vector_norm"};
  REQUIRE(text(found.dtype()) + text(found.shape()) == text(wanted.dtype()) + text(wanted.shape()));
  const std::vector<double> actual = found.to_vector<double>(), expected = wanted.to_vector<double>();
  double floor = 0;
  for (const double each : expected) floor = std::max({floor, std::isfinite(each) ? std::abs(each) : 0, 1e-2});
  if (kUncancelled.contains(op)) floor = 0;
  if (op == "gelu") floor = 1;
  const double tolerance = found.dtype() == f32 ? 5e-6 : found.dtype() == f64 ? 5e-13 : 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double a = actual[i], e = expected[i];
    CAPTURE(i, a, e);
    CHECK((std::isfinite(e) ? std::abs(a - e) <= tolerance * std::max(std::abs(e), floor)
                            : a == e || (std::isnan(a) && std::isnan(e))));
  }
}

}  // namespace

TEST_CASE("the functions give their references' values", "[numpy]") {
  constexpr std::size_t kCasesPerGraph = 16;
  const std::string mode = each_mode_and_size();
  for (std::span<const NumpyCase> rest = numpy_cases(); !rest.empty();) {
    const std::span<const NumpyCase> batch = rest.first(std::min(kCasesPerGraph, rest.size()));
    rest = rest.subspan(batch.size());
    INFO(mode << ", in the graph that starts with " << batch.front().line);
    const Tensors results = run_together(mode, batch);
    std::size_t next = 0;
    for (const NumpyCase& each : batch) {
      INFO(each.line);
      for (const Expected& expected : each.results) check_result(name_of(each), results.at(next++), expected.elements);
    }
    CHECK(next == results.size());
  }
}

TEST_CASE("every function has a case") {
  std::set<std::string> covered;
  for (const NumpyCase& each : numpy_cases()) covered.insert(name_of(each));
  CHECK(covered.size() == functions().size());
}

}  // namespace graph::testing
