// aot_graphs DIR saves each graph as DIR/NAME/f.graph. For each call, DIR/NAME/N/ has in0.npy, ... and what eager code
// gives: out0.npy, ..., or error.txt. Graphs that no object can hold go to DIR/refused/NAME.graph.
#include <complex>
#include <filesystem>
#include <fstream>
#include <graph/graph.hpp>
#include <limits>
#include <stdexcept>
#include <vector>

using namespace graph;
using Tensors = std::vector<Tensor>;

[[graph::function]] Tensors factorisations(const Tensor& a, const Tensor& b) {
  const Tensor positive = matmul(a, matrix_transpose(a)) + eye(a.shape(-1), a.dtype()), lower = cholesky(positive);
  const auto factors = linalg::lu_factor(a);
  const auto [q, r] = linalg::qr(b);
  const auto [whole_q, whole_r] = linalg::qr(b, "complete");
  const auto [wide_q, wide_r] = linalg::qr(matrix_transpose(b));
  const auto [sign, logarithm] = linalg::slogdet(a);
  return {solve(a, b),
          lower,
          factors.lu,
          factors.pivots,
          linalg::lu_solve(factors, b),
          linalg::cholesky_solve(lower, b),
          q,
          r,
          whole_q,
          whole_r,
          wide_q,
          wide_r,
          sign,
          logarithm,
          linalg::det(a),
          linalg::inv(a),
          linalg::try_cholesky(-positive).factor};
}

/// `flat` has rank 2, so only what does not depend on the basis of its null space is compared.
[[graph::function]] Tensors spectra(const Tensor& a, const Tensor& b, const Tensor& flat) {
  const auto [values, vectors] = linalg::eigh(a);
  const auto tall = linalg::svd(b), wide = linalg::svd(matrix_transpose(b), false), thin = linalg::svd(flat);
  const auto [u, s, vh] = tall;
  const auto [wide_u, wide_s, wide_vh] = wide;
  const auto [flat_u, flat_s, flat_vh] = thin;
  const auto volume = [](const Tensor& m) { return sum(linalg::det(m)); };
  return {values,
          vectors,
          linalg::eigvalsh(flat),
          narrow(u, 2, 0, 3),
          s,
          vh,
          wide_u,
          wide_s,
          wide_vh,
          flat_s,
          matmul(matrix_transpose(flat_u), flat_u),
          linalg::svdvals(astype(a, f32)),
          linalg::pinv(flat),
          linalg::matrix_rank(flat),
          linalg::lstsq(b, a),
          grad(volume, a),
          grad(volume, narrow(narrow(flat, 1, 0, 3), 2, 0, 3))};
}

[[graph::function]] Tensors orders(const Tensor& x, const Tensor& many) {
  const Tensor counts = astype(many * 40, i32);
  return {sort(x, 0),
          argsort(x, 1),
          argsort(many),
          argsort(counts),
          argsort(many > 0),
          argsort(astype(counts, u8)),
          argsort(astype(many, f64)),
          top_k(many, 5).second,
          cumprod(x, 1),
          sum(unique_values(counts)),
          sum(many[many > 0])};
}

[[graph::function]] Tensors layers(const Tensor& x, const Tensor& w, const Tensor& line) {
  const auto loss = [](const Tensor& images, const Tensor& weights) {
    const Tensor features =
        nn::conv(images, weights, {.stride = {1, 2}, .padding = 1, .dilation = {2, 1}, .groups = 2});
    return sum(square(nn::max_pool(features, 3, {.stride = 2, .padding = 1}))) + sum(nn::avg_pool(features, 2));
  };
  return {loss(x, w), grad([&](const Tensor& images) { return loss(images, w); }, x),
          grad([&](const Tensor& weights) { return loss(x, weights); }, w), nn::conv(line, slice(line, 2, 0, 5))};
}

[[graph::function]] Tensors dtypes(const Tensor& x, const Tensor& half, const Tensor& z, const Tensor& small) {
  const std::complex<double> w(x[0].item<double>(), x[1].item<double>());
  const std::complex<float> narrow(x[2].item<float>(), x[3].item<float>());
  return {half * half + 1,
          astype(astype(x, bf16) * 3, f32),
          z * z / (z + 1),
          prod(z),
          cumprod(z),
          exp(z),
          small * small,
          pow(astype(small, i64), 3),
          astype(x * 1e9, u64),
          x > 0,
          Tensor(w * w / (w + 2.0)),
          Tensor(std::sqrt(narrow) / narrow),
          erf(x) + atan(x) + floor(x) + lgamma(x) + x % 0.3};
}

[[graph::function]] Tensors windows(const Tensor& a, const Tensor& x, int n) {
  const Tensor corner = narrow(narrow(a, 0, 0, n), 1, 0, n), part = narrow(x, 0, 0, n);
  Tensor carried = part, trail = slice(x, 0, 0, 1);
  while (sum(abs(carried)) > 0.5) carried = carried * 0.5;
  for (int i = 0; i < 20; ++i) {
    if (x[i % 6] > 0) trail = concat({trail, part});
  }
  const auto [q, r] = linalg::qr(corner);
  const Tensor smoothed = nn::conv(reshape(part, {1, 1, -1}), ones({1, 1, 2}, f64));
  const auto prefixes = [&](const Tensor& v) {
    Tensor total = zeros({}, f64);
    for (int i = 1; i <= 6; ++i) total += sum(square(sin(slice(v, 0, i - n % 2, 6))));
    return total;
  };
  return {sum(solve(corner, part)),       sort(part)[1],    sum(carried), sum(trail), sum(r),
          sum(nn::max_pool(smoothed, 1)), grad(prefixes, x)};
}

Tensor rollout(Tensor x, const Tensor& limit) {
  for (int step = 0; step < 30 && sum(x * x) < limit; ++step) {
    for (int inner = step % 3; inner > 0; --inner) x = x + 0.05 * sin(x);
    x = x[0] > 0 ? x * 1.1 : x + 0.2;
  }
  for (double t = 0; t < 1; t += 0.1) x = x + t * cos(x) * 0.1;
  return sum(x * x);
}

[[graph::function]] Tensors gradients(const Tensor& xs, const Tensor& limit, int repeats) {
  const auto loss = [&](const Tensor& x) { return rollout(x, limit); };
  const auto capped = [&](Tensor x) {
    for (int i = 0; i < std::min(repeats, 50); ++i) x = sin(x);
    return sum(x);
  };
  Tensor descended = xs[0];
  for (int i = 0; i < repeats; ++i) descended -= 0.001 * grad(loss, descended);
  return {descended, grad(capped, xs[1]), grad([&](const Tensor& x) { return sum(square(grad(loss, x))); }, xs[1]),
          vmap([&](const Tensor& x) { return grad(loss, x); }, xs),
          grad([&](const Tensor& all) { return sum(vmap(loss, all)); }, xs)};
}

struct Recorder {
  [[graph::function]] Tensors step(const Tensor& x, int place) {
    std::swap(previous, current);
    if (place == 77) throw std::invalid_argument("unlucky");
    ++calls;
    history[calls % 32] = x * gain + normal(noise, {16});
    current = current + history[place];
    return {current, previous, sum(slice(history, 0, 0, calls), 0), calls, random::permutation(noise, 5)};
  }

  Tensor history = zeros({32, 16}), previous = ones({16}), current = full({16}, 2.0F), gain = linspace(1, 2, 16);
  Generator noise{7};
  int calls = 0;
};

[[graph::function]] Tensors reversed(const Tensor& x) { return {flip(x, 0) * 2}; }

[[graph::function]] Tensor printing(const Tensor& x) {
  print(x);  // refused: print
  return x;
}

[[graph::function]] Tensor spectral(const Tensor& x) {
  return abs(fft::rfft(x));  // refused: rfft
}

[[graph::function]] Tensor listing(Tensor x) {
  TensorList all;
  while (sum(x) > 1) all.push_back(x = x / 2);  // refused: list
  return sum(stack(all));
}

[[graph::function]] Tensor endless(const Tensor& start) {
  return grad(
      [](Tensor x) {
        while (sum(x) > 1) x = sin(x);  // refused: gradient of this loop
        return sum(x);
      },
      start);
}

[[graph::function]] Tensor filtered(const Tensor& x) {
  return x[x > 0];  // refused: fixed shape
}

namespace {

void save_all(const std::filesystem::path& stem, const Tensors& tensors) {
  for (std::size_t i = 0; i < tensors.size(); ++i) save_npy(stem.string() + std::to_string(i) + ".npy", tensors[i]);
}

class Case {
 public:
  Case(const std::filesystem::path& folder, const Graph& graph) : folder_(folder) {
    std::filesystem::create_directories(folder);
    graph.save(folder / "f.graph");
  }

  template <class Function, class... Arguments>
  Case& call(const Function& function, const Arguments&... arguments) {
    const std::filesystem::path own = folder_ / std::to_string(calls_++);
    std::filesystem::create_directory(own);
    save_all(own / "in", {arguments...});
    try {
      save_all(own / "out", function(arguments...));
    } catch (const std::exception& error) {
      std::ofstream(own / "error.txt") << error.what();
    }
    return *this;
  }

 private:
  std::filesystem::path folder_;
  int calls_ = 0;
};

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::filesystem::path top = argv[1];
  run_eagerly(true);
  Generator rng(1);
  const auto noise = [&](const Shape& shape, DType dtype = f64) { return normal(rng, shape, dtype); };

  const Tensor a = noise({2, 5, 5}), b = noise({2, 5, 3}), singular = reshape(arange(50) % 10 * 1.0, {2, 5, 5});
  Case(top / "factorisations", trace(factorisations, a, b))
      .call(factorisations, a, b)
      .call(factorisations, astype(singular, f64), b)
      .call(factorisations, a, b * 1e200);
  const Tensor flat = astype(reshape(arange(50), {2, 5, 5}), f64);
  Case(top / "spectra", trace(spectra, a, b, flat))
      .call(spectra, a, b, flat)
      .call(spectra, a / 0, b, flat)
      .call(spectra, a, b * 1e-200, flat * 0);
  const Tensor large = noise({20, 20}, f32) + 6 * eye(20), column = noise({20, 1}, f32);
  Case(top / "single", trace(factorisations, large, column)).call(factorisations, large, column);

  const float nan = std::numeric_limits<float>::quiet_NaN();
  const Tensor ties = tensor({{2.F, nan, -0.F, 0.F}, {2.F, -1.F, 2.F, -3.F}, {1.F, 5.F, 0.F, 1.F}}),
               many = noise({301}, f32);
  Case(top / "orders", trace(orders, ties, many)).call(orders, ties, many);

  const Tensor images = noise({2, 4, 9, 21}, f32), weights = noise({10, 2, 3, 2}, f32), line = noise({1, 1, 70});
  Case(top / "layers", trace(layers, images, weights, line)).call(layers, images, weights, line);

  const Tensor x = abs(noise({20})), half = astype(x, f16), small = astype(x * 9, i8);
  const Tensor z = astype(x, c64) * std::complex<float>(0.5F, 1.F);
  Case(top / "dtypes", trace(dtypes, x, half, z, small)).call(dtypes, x, half, z, small);

  const Tensor matrix = noise({6, 6}), vector = noise({6});
  Case window_case(top / "windows", trace(windows, matrix, vector, 3));
  for (const int n : {3, 6, 7, 2}) window_case.call(windows, matrix, vector, n);

  const Tensor starts = noise({3, 2}), low = astype(20, f64), high = astype(1e9, f64);
  Case(top / "gradients", trace(gradients, starts, low, 3))
      .call(gradients, starts, low, 3)
      .call(gradients, starts, high, 60);

  Recorder recorder;
  const Tensor reading = noise({16}, f32);
  Case state_case(top / "state", trace(&Recorder::step, recorder, reading, 0));
  for (const int place : {1, 77, 2, 40, -29, 3})
    state_case.call([&](const Tensor& each, int at) { return recorder.step(each, at); }, reading, place);

  Case(top / "reversed", trace(reversed, many)).call(reversed, many);

  std::filesystem::create_directory(top / "refused");
  trace(printing, x).save(top / "refused/print.graph");
  trace(spectral, x).save(top / "refused/rfft.graph");
  trace(listing, x).save(top / "refused/list.graph");
  trace(endless, x).save(top / "refused/gradient of this loop.graph");
  trace(filtered, x).save(top / "refused/fixed shape.graph");
}
