// Every rule against central differences in f64, and so is the derivative of every rule.
#include <cmath>
#include <complex>
#include <set>

#include "operands/interceptor.h"
#include "ops/modes.h"
#include "primitives/vjp.h"

namespace graph::testing {
namespace {

using In = const Tensor&;

struct Case {
  const char* name;
  Shape first, second;
  Tensor (*function)(In, In);
};

Tensor written(Tensor x, In index, In value) {
  x[index] = value;
  return x;
}

Tensor as_complex(In a, In b) { return a + std::complex<double>(0, 1) * b; }

Tensor dominant(In a) { return a + 4 * eye(3, f64); }

Tensor both_factors(In a) {
  const auto [q, r] = linalg::qr(a);
  return concat({reshape(q, {-1}), reshape(r, {-1})});
}

Tensor all_of_svd(In a) {
  const auto [u, s, vh] = linalg::svd(a, false);
  return concat({reshape(u, {-1}), reshape(s, {-1}), reshape(vh, {-1})});
}

/// It does not depend on which basis the further columns are.
Tensor onto_null_space(In a) {
  const Tensor basis = slice(linalg::svd(a).vh, 0, 2, 4);
  return matmul(transpose(basis), basis);
}

Tensor all_of_eigh(In a) {
  const auto [values, vectors] = linalg::eigh(a);
  return vectors * expand_dims(values, -2) + sum(square(linalg::eigvalsh(a)));
}

/// Its rows must be exchanged.
Tensor pivoted(In a) { return take(dominant(a), tensor({1, 2, 0}), -2); }

Tensor listed(In a, In b) {
  TensorList list;
  // More than a new list has room for.
  for (int i = 0; i < 3; ++i) list.push_back(a[i] * b);
  list.pop_back();
  list[0] = square(list.back());
  list.push_back(list[0] * list[1]);
  return stack(list);
}

Tensor ragged(In a, In b) {
  TensorList list{b, a[0] * a[1], square(b)};
  list[0] = list[1] * sum(list[0]);
  return concat({list[0], list[1] * list[0], list[2]});
}

const std::vector<Case>& cases() {
  static const std::vector<Case> kCases{
      {"arithmetic", {2, 3}, {3}, [](In a, In b) { return -a * b + a / b - b; }},
      {"broadcasts", {2, 1, 3}, {4, 1}, [](In a, In b) { return a * b + broadcast_to(square(b), {2, 4, 3}); }},
      {"scalar", {}, {1, 1}, [](In a, In b) { return a * b * ones({3, 4}, f64); }},
      {"remainder", {5}, {5}, [](In a, In b) { return square((3 * a - 4) % b); }},
      {"powers", {4}, {4}, [](In a, In b) { return pow(a, b) + pow(a - 1, 3) + sqrt(a) * rsqrt(b); }},
      {"logarithms", {4}, {4}, [](In a, In b) { return log(a) * log1p(b) + exp(a * b); }},
      {"waves", {4}, {4}, [](In a, In b) { return sin(a) * cos(b) + tanh(a) * erf(b) + sigmoid(a - b); }},
      {"corners", {9}, {9}, [](In a, In b) { return abs(a - b) * maximum(a, b) + minimum(a, b) * relu(a - 1); }},
      {"choices", {9}, {9}, [](In a, In b) { return where(a > b, a * b, b) * clip(a, 0.8, b) + sign(a) * floor(b); }},
      {"weak cast", {3}, {3}, [](In a, In b) { return a * astype(b > 1, f64) * b + astype(astype(0 * a, f32), f64); }},
      {"layout", {2, 3, 4}, {8, 3}, [](In a, In b) { return reshape(transpose(a, {2, 0, 1}), {8, 3}) * flip(b, 0); }},
      {"joins",
       {2, 3},
       {2, 2},
       [](In a, In b) { return square(pad(concat({a, b, a}, 1), 1)) * sum(stack({b, b * b})); }},
      {"windows", {4, 5}, {5}, [](In a, In b) { return narrow(a, 0, 1, 2) * a[3] * b * b[-1] * slice(a, 0, 0, 2); }},
      {"take", {3, 4}, {2}, [](In a, In b) { return square(take(a, tensor({{3, 0}, {3, 1}}), 1)) * b; }},
      {"orders", {2, 5, 3}, {2, 2, 3}, [](In a, In b) { return sum(sort(a, 1)[1][0]) * top_k(a, 2, 1).first * b; }},
      {"picks", {2, 3}, {2}, [](In a, In b) { return square(take_along_axis(a, tensor({{2, 2}, {0, -1}}), 1)) * b; }},
      {"write", {4, 3}, {3}, [](In a, In b) { return square(written(a, 2, b * a[2])); }},
      {"repeated writes", {4, 2}, {3, 2}, [](In a, In b) { return square(written(a, tensor({1, 3, 1}), b)); }},
      {"few writes", {30}, {3}, [](In a, In b) { return square(written(a, tensor({7, 7, 20}), b)); }},
      {"scatter_add", {2, 4}, {3}, [](In a, In b) { return square(scatter_add(a, tensor({1, 1, 0}), b, 1)); }},
      {"sums", {3, 4}, {4}, [](In a, In b) { return square(sum(a, 0)) * mean(b) + cumsum(a, 0) * cumsum(b); }},
      {"products", {3, 4}, {4}, [](In a, In b) { return prod(a, 0) * prod(b); }},
      {"extremes", {3, 4}, {4}, [](In a, In b) { return square(max(a, 0)) * min(b); }},
      {"norms", {3, 4}, {4}, [](In a, In b) { return norm(a, 0) * logsumexp(b) + softmax(a, 0) * log_softmax(b); }},
      {"matrices", {3, 4}, {4, 2}, [](In a, In b) { return square(matmul(a, b)); }},
      {"vectors", {3, 4}, {4}, [](In a, In b) { return outer(matmul(a, b), b) * dot(b, b); }},
      {"batches", {2, 1, 3, 4}, {3, 4, 2}, [](In a, In b) { return square(matmul(a, b)); }},
      {"triangles", {3, 3}, {3}, [](In a, In b) { return tril(a) * diag(a) + triu(a) * diag(b); }},
      {"solve", {2, 3, 3}, {3, 2}, [](In a, In b) { return solve(dominant(a), b); }},
      {"list", {3, 12}, {12}, listed},
      {"ragged list", {2, 4}, {2}, ragged},
      {"repeated row", {1, 3}, {4, 3}, [](In a, In b) { return square(a * b); }},
      {"qr of tall matrices", {2, 4, 3}, {}, [](In a, In b) { return both_factors(a * b + eye(4, f64).at(1, 0, 3)); }},
      {"qr of a wide matrix", {2, 4}, {}, [](In a, In b) { return both_factors(a * b + eye(4, f64).at(0, 0, 2)); }},
      {"qr for R alone", {3, 3}, {}, [](In a, In b) { return linalg::qr(dominant(a * b)).second; }},
      {"cholesky", {2, 3, 3}, {}, [](In a, In b) { return cholesky(dominant(a * b)); }},
      {"lu", {2, 3, 3}, {3}, [](In a, In b) { return linalg::lu_solve(linalg::lu_factor(pivoted(a)), b); }},
      {"determinants",
       {3, 3},
       {3, 3},
       [](In a, In b) { return linalg::det(a) * linalg::slogdet(pivoted(b)).logabsdet; }},
      {"eigh", {2, 3, 3}, {}, [](In a, In b) { return all_of_eigh(a * b); }},
      {"svd",
       {2, 3, 2},
       {2, 3},
       [](In a, In b) { return all_of_svd(a) * sum(all_of_svd(b) * max(linalg::svdvals(b))); }},
      {"null space", {2, 4}, {}, [](In a, In b) { return onto_null_space(a + b); }},
      {"least squares",
       {4, 2},
       {4},
       [](In a, In b) { return matmul(linalg::lstsq(a, b), transpose(linalg::pinv(transpose(a)))); }},
      {"norms of any order",
       {2, 3},
       {3},
       [](In a, In b) { return linalg::vector_norm(linalg::cross(a, b), 1, false, 3); }},
      {"einsum", {2, 3, 2}, {3, 3, 2}, [](In a, In b) { return einsum("ijb,jjk,iab->kba", a, b, a); }},
      {"conv",
       {2, 2, 3, 2},
       {2, 1, 2, 2},
       [](In a, In b) {
         return square(nn::conv(a, b, {.stride = {2, 1}, .padding = 1, .dilation = {1, 2}, .groups = 2}));
       }},
      {"conv_transpose",
       {2, 3},
       {2, 2, 2},
       [](In a, In b) { return square(nn::conv_transpose(a, b, {.stride = 2, .padding = 1, .output_padding = 1})); }},
      {"pools",
       {1, 2, 3, 3},
       {1, 2, 4, 4},
       [](In a, In b) { return nn::max_pool(a, 2, {.padding = 1}) * nn::avg_pool(b, 2); }},
      {"circular and hyperbolic functions",
       {2},
       {2},
       [](In a, In b) {
         return tan(a / 2) * asin(b / 2) + acos(a / 2) * atan(b) + sinh(a) * cosh(b) +
                asinh(a) * acosh(b + 1) * atanh(a / 2);
       }},
      {"other functions of C",
       {2},
       {2},
       [](In a, In b) {
         return expm1(a) * log2(b) + log10(a) * erfc(b) + lgamma(a) * erfinv(b / 2) + atan2(a, b) * hypot(a, b) +
                copysign(a, -b) * nextafter(b, a) + logaddexp(a, b);
       }},
      {"complex powers and logarithms",
       {2},
       {2},
       [](In a, In b) {
         const Tensor z = as_complex(a, b), y = sqrt(z) * exp(z) + expm1(z) * log(z) + log1p(z) * log2(z) + log10(z);
         return real(y * prod(z)) + imag(pow(z, conj(z))) * abs(z);
       }},
      {"complex circular and hyperbolic functions",
       {1},
       {1},
       [](In a, In b) {
         const Tensor z = as_complex(a, b), y = sinh(z) * cosh(z) + tanh(z) * sin(z) + cos(z) * tan(z);
         return real(y + asin(z) * atan(z)) + imag(acos(z) * asinh(z) + acosh(z) * atanh(z));
       }},
      {"Fourier transforms and running products",
       {3},
       {3},
       [](In a, In b) { return abs(fft::ifft(fft::fft(a) * b)) * fft::irfft(square(fft::rfft(b)), 3) * cumprod(a); }},
      {"activations",
       {4},
       {4},
       [](In a, In b) { return nn::softplus(a - 1) * nn::gelu(b - 1) + nn::silu(a) * nn::log_sigmoid(b); }},
  };
  return kCases;
}

/// Between 0.5 and 1.5, and far enough apart for no corner to lie within a step.
Tensor point(const Shape& shape, int seed) {
  Generator random(seed);
  return uniform(random, shape, f64) + 0.5;
}

/// The weights need no shape on the host.
Tensor weighted(In y, int seed) {
  const Tensor flat = reshape(y, {-1});
  return sum(flat * (1 + sin(seed * cumsum(ones_like(flat))) / 2));
}

using Loss = std::function<Tensor(In, In)>;

void check_against_differences(const std::string& mode, const Loss& loss, In a, In b) {
  const auto differentiate = [&](const Tensors& x) {
    const auto [value, by_a, by_b] = value_and_grad(loss, x[0], x[1]);
    return Tensors{value, by_a, by_b};
  };
  const Tensors found = run(mode, differentiate, {a, b});
  CHECK(found[0].item<double>() == Approx(loss(a, b).item<double>()).epsilon(1e-12));
  REQUIRE((found[1].shape() == a.shape() && found[2].shape() == b.shape()));
  constexpr double kStep = 1e-6;
  const Tensor cotangents = concat({reshape(found[1], {-1}), reshape(found[2], {-1})});
  for (std::int64_t i = 0; i < cotangents.size(); ++i) {
    const Tensor step = one_hot(i, cotangents.size(), f64) * kStep;
    const Tensor to_a = reshape(narrow(step, 0, 0, a.size()), a.shape());
    const Tensor to_b = reshape(narrow(step, 0, a.size(), b.size()), b.shape());
    const Tensor difference = (loss(a + to_a, b + to_b) - loss(a - to_a, b - to_b)) / (2 * kStep);
    CAPTURE(i);
    CHECK(cotangents[i].item<double>() == Approx(difference.item<double>()).epsilon(1e-6).margin(1e-6));
  }
}

}  // namespace

TEST_CASE("gradients match central differences") {
  const std::string mode = each_mode_and_size();
  for (const Case& each : cases()) {
    CAPTURE(mode, each.name);
    const Loss loss = [&](In a, In b) { return weighted(each.function(a, b), 3); };
    const Loss of_cotangents = [&](In a, In b) {
      const auto [value, by_a, by_b] = value_and_grad(loss, a, b);
      return weighted(by_a, 4) + weighted(by_b, 5);
    };
    check_against_differences(mode, loss, point(each.first, 1), point(each.second, 2));
    check_against_differences(mode, of_cotangents, point(each.first, 1), point(each.second, 2));
  }
}

TEST_CASE("a product's first and second derivatives hold where factors are zero") {
  const std::string mode = each_mode_and_size();
  const Tensor factors = tensor({{2., 0., 3.}, {0., 5., 0.}, {0., 0., 0.}});
  const Loss loss = [](In a, In b) { return weighted(prod(a, 1) * b, 3); };
  check_against_differences(mode, loss, factors, point({}, 2));
  const Loss of_cotangents = [&](In a, In b) { return weighted(std::get<1>(value_and_grad(loss, a, b)), 4); };
  check_against_differences(mode, of_cotangents, factors, point({}, 2));
}

TEST_CASE("the cases use every primitive that has a rule") {
  struct Census final : ops::Interceptor {
    ops::Operand apply(ir::Op op, std::span<ops::Operand> operands, const ir::Attributes& attributes) override {
      seen.insert(op);
      return ops::compute(op, operands, attributes);
    }
    std::vector<ops::Operand> apply_several(ir::Op op, std::span<ops::Operand> operands,
                                            const ir::Attributes& attributes) override {
      seen.insert(op);
      return ops::compute_several(op, operands, attributes);
    }
    std::set<ir::Op> seen;
  } census;
  for (const Case& each : cases()) {
    const Tensor a = point(each.first, 1), b = point(each.second, 2);
    const ops::Interception counting(&census);
    each.function(a, b);
  }
  // Only a derivative has the first, and only a graph the second.
  census.seen.insert({ir::op_named("conv_weights"), ir::op_named("einsum")});
  for (const ir::Op op : ir::all_ops()) {
    CAPTURE(ir::definition(op).name);
    CHECK((!autodiff::has_gradient(op) || census.seen.contains(op)));
  }
}

}  // namespace graph::testing
