// Calls a function that suits each way to run, for the tests of the report and of errors.
#include <graph/graph.hpp>
#include <iostream>
#include <vector>

using graph::Tensor;

namespace {

template <int kSize>
[[graph::function]] Tensor halved(Tensor x) {
  while (max(x) > 1) x /= 2;
  return sum(x);
}

[[graph::function]] Tensor observed(const Tensor& x) {
  graph::host_call([](const Tensor& seen) { std::cout << seen.device() << '\n'; }, x);
  return sum(x);
}

[[graph::function]] Tensor collected(Tensor x) {
  graph::TensorList rows;
  for (; max(x) > 1; x /= 2) rows.push_back(x);
  return sum(stack(rows));
}

[[graph::function]] int sieved(int limit, const Tensor& weights) {
  std::vector<int> is_crossed(limit);
  int count = sum(weights).item<int>();
  for (int n = 2; n < limit; ++n) {
    count += 1 - is_crossed[n];
    for (int multiple = 2 * n; multiple < limit; multiple += n) is_crossed[multiple] = 1;
  }
  return count;
}

[[graph::function]] Tensor scaled(const Tensor& x, const double* factors, int count) {
  Tensor total = sum(x);
  for (int i = 0; i < count; ++i) total *= factors[i];
  return total;
}

Tensor fours(int count) { return graph::full({count}, 4).to(graph::cuda); }

}  // namespace

int main(int argc, char** /*argv*/) {
  try {
    std::cout << halved<10>(fours(10)) << '\n' << halved<10000>(fours(10000)) << '\n';
    std::cout << observed(fours(2)) << '\n' << collected(fours(2)) << '\n' << sieved(1000, fours(2)) << '\n';
    if (argc < 2) return 0;
    std::vector<double> factors{2, 3, 5};
    for (const int count : {2, 3}) std::cout << scaled(fours(10000), factors.data(), count) << '\n';
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
