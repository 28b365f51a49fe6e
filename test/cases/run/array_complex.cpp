// Complex tensors and std::complex through loops, branches, lists, the caller's state and a gradient.
// traces: spectrum_of <= 3
// traces: smoothed <= 3
#include <complex>
#include <graph/graph.hpp>
#include <vector>
using graph::c128, graph::f64, graph::print, graph::Tensor;
using Complex = std::complex<double>;
using namespace std::complex_literals;
namespace fft = graph::fft;

// The loop carries one complex element, which starts out as a weak integer.
[[graph::function]] int escape_time(Complex c, Tensor& last) {
  Tensor z = 0;
  int steps = 0;
  for (; steps < 50 && abs(z) < 2; ++steps) z = z * z + c;
  last[1] = z;
  return steps;
}

[[graph::function]] Complex strongest_mode(const Tensor& signal, double phase) {
  const Tensor spectrum = fft::rfft(signal, graph::none, -1, "forward") * std::polar(2.0, phase);
  const Complex mode = spectrum[argmax(abs(spectrum))].item<Complex>();
  print(graph::tensor({mode, 1i}), spectrum[0] ? "offset" : "centred", Tensor(mode).dtype());
  return mode * signal[0].item<Complex>();
}

[[graph::function]] Tensor orbit(const Tensor& start, const std::vector<Complex>& turns, int count) {
  graph::TensorList points{start};
  for (int i = 0; i < count; ++i) points.push_back(points.back() * turns[i % 2] + (i > 1 ? start : Tensor(0.5i)));
  return stack(points);
}

[[graph::function]] Tensor table_of(Complex z) {
  const std::vector<Complex> entries{z, z * z};
  return graph::tensor(entries) + exp(Tensor(z)) + graph::real(z);
}

[[graph::function]] Tensor energy_gradient(const Tensor& signal, int steps) {
  const auto energy = [&](const Tensor& x) {
    Tensor wave = astype(x, c128);
    for (int i = 0; i < steps; ++i) wave = fft::ifft(fft::fft(wave * exp(1i * x)) * fft::fftfreq(x.shape(0), 0.2, f64));
    return sum(square(abs(wave)));
  };
  return grad(energy, signal);
}

// The caller's numbers are inputs, and the length is left open once it keeps changing.
[[graph::function]] Tensor spectrum_of(const std::vector<Complex>& samples) { return fft::fft(graph::tensor(samples)); }

[[graph::function]] Tensor smoothed(const Tensor& x) {
  const Tensor rows = fft::irfft(where(fft::rfftfreq(x.shape(1)) < 0.3, fft::rfft(x), 0), x.shape(1));
  return fft::irfftn(fft::rfftn(rows, {2, x.shape(1)}), x.shape());
}

[[graph::function]] void small_integers(Tensor& counts, short step) {
  while (counts[0] > 0) counts += step;
  print(counts, counts.dtype(), counts[1].item<int>(), bitcast(counts, graph::u8));
}

int main() {
  Tensor last = graph::zeros({2}, c128);
  for (const Complex c : {0.4 + 0.6i, -0.1 + 0.2i}) {
    const int steps = escape_time(c, last);
    print(steps, last);
  }
  const Tensor signal = graph::tensor({2., 0.5, -1.5, -2., 1.});
  for (const double phase : {0.0, 1.0}) print(strongest_mode(signal, phase));
  for (const int count : {1, 4}) print(orbit(graph::full({}, 1.0 + 1i), {1i, 2.0 - 1i}, count));
  for (const Complex z : {1i, 2.0 + 1i}) print(table_of(z));
  for (const int steps : {1, 3}) print(energy_gradient(signal, steps));
  print(energy_gradient(concat(std::vector{signal, signal / 3}), 2));
  std::vector<Complex> samples{1i};
  for (int n = 3; n < 9; ++n) {
    samples.emplace_back(n * n, 1);
    print(spectrum_of(samples)[1], smoothed(reshape(square(graph::arange(2 * n, f64)), {2, n}))[1]);
  }
  Tensor counts = astype(graph::tensor({1, -100}), graph::i8);
  small_integers(counts, 50);
}
