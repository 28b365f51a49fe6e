// A number argument retraces only where the host needs it, and a branch on it only for each outcome.
// traces: scaled <= 1
// traces: signed_part <= 2
// traces: padded <= 2
// traces: last_of <= 1
// traces: bounded <= 1
#include <algorithm>
#include <graph/graph.hpp>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] Tensor scaled(const Tensor& x, double gain, int floor) { return x * gain + std::max(floor, 2); }

// The sides differ in shape, as only a host branch may.
[[graph::function]] Tensor signed_part(const Tensor& x, double gain) {
  if (gain * 2 > 1) return x * gain;
  return sum(x);
}

[[graph::function]] Tensor padded(const Tensor& x, int n) { return pad(x, n % 2) + n; }

[[graph::function]] Tensor last_of(const Tensor& x, int n) {
  Tensor last;
  for (int i = 0; i < n; ++i) last = x * i;
  return last;
}

[[graph::function]] Tensor bounded(Tensor x, int n, int m) {
  for (int i = 0; i < n && i < m && sum(x) < 100; ++i) x += 1;
  return x;
}

int main() {
  const Tensor x = tensor({1., 2.});
  for (int n : {1, 2, 3, 6, 9}) {
    print(scaled(x, n / 2.0, n), signed_part(x, n / 8.0), padded(x, n), last_of(x, n), bounded(x, n - 2, 5 - n));
  }
}
