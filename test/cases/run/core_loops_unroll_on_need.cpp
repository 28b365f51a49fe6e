// A counted loop is one node unless the host needs it; a first trip that changes a shape is peeled.
// nodes: accumulated <= 100
// nodes: nested <= 300
#include <array>
#include <graph/graph.hpp>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] Tensor accumulated(const Tensor& x) {
  Tensor total = 0;
  for (int i = 0; i < 20000; ++i) total += x;
  return total;
}

[[graph::function]] Tensor doubled_up(Tensor x) {
  for (int i = 0; i < 3; ++i) x = graph::concat({x, x + i});
  return x;
}

// Each side has a shape error on the trips that do not take it.
[[graph::function]] Tensor narrowed(Tensor x) {
  for (int i = 0; i < 2; ++i) {
    if (i == 0) {
      x = matmul(graph::ones({2, 3}), x);
    } else {
      x = matmul(graph::ones({1, 2}), x);
    }
  }
  return x;
}

[[graph::function]] Tensor to_power_of_two(const Tensor& x) {
  int size = 1;
  while (size < x.size()) size *= 2;
  return graph::concat({x, graph::zeros({size - x.size()})});
}

[[graph::function]] double weighed(const Tensor& x) {
  static constexpr double kWeights[] = {0.5, 2, 4};
  std::array<int, 3> counts{};
  std::vector<double> parts;
  for (int i = 0; i < 3; ++i) {
    if (x[i] > 1) ++counts[i];
    parts.push_back(kWeights[i] * x[i].item<double>());
  }
  if (sum(x) > 100) return parts[7];  // Never taken, so never out of range.
  double total = 0;
  for (const double part : parts) total += part;
  return total + counts[0] + 10 * counts[2];
}

[[graph::function]] Tensor nested(const Tensor& n) {
  Tensor count = 0;
  for (int a = 0; a < n; ++a)
    for (int b = 0; b < 2; ++b)
      for (int c = 0; c < 2; ++c)
        for (int d = 0; d < 2; ++d)
          for (int e = 0; e < 2; ++e)
            for (int f = 0; f < 2; ++f)
              for (int g = 0; g < 2; ++g)
                for (int h = 0; h < 2; ++h)
                  for (int i = 0; i < 2; ++i)
                    for (int j = 0; j < 2; ++j) count += n;
  return count;
}

int main() {
  const Tensor x = tensor({1.f, 2.f, 3.f});
  print(accumulated(x), doubled_up(tensor({5})), narrowed(x), to_power_of_two(x), weighed(x), nested(tensor({3})[0]));
}
