// bf16 through a loop, a branch, a list and the caller's state.
#include <graph/graph.hpp>
using graph::bf16, graph::print, graph::Tensor;

[[graph::function]] Tensor counts_until_stuck(Tensor& cache) {
  Tensor count = graph::zeros({}, bf16);
  graph::TensorList seen;
  while (count + 1 != count) {
    count += 1;
    if (count > 253) seen.push_back(count);
  }
  cache[1] = count.item<float>() / 3;
  Tensor best = 0.1;
  if (count > 0) best = count;
  print(best, best.dtype());
  return stack(seen);
}

int main() {
  Tensor cache = graph::zeros({3}, bf16);
  print(counts_until_stuck(cache));
  print(cache, cache.dtype());
}
