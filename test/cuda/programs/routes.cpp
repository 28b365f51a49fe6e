// Calls a function that suits each way to run, for the tests of the report and of errors.
#include <graph/graph.hpp>
#include <iostream>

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

Tensor fours(int count) { return graph::full({count}, 4).to(graph::cuda); }

}  // namespace

int main() {
  try {
    std::cout << halved<10>(fours(10)) << '\n' << halved<10000>(fours(10000)) << '\n';
    std::cout << observed(fours(2)) << '\n' << collected(fours(2)) << '\n';
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
