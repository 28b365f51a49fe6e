// A size that goes straight to an op stays open, also through an `int` and through arithmetic.
// traces: running_means <= 3
// traces: flattened <= 3
// traces: dropout <= 3
// traces: trimmed <= 3
// traces: attend <= 2
#include <graph/graph.hpp>
#include <iterator>
#include <stdexcept>
using graph::print, graph::Tensor, graph::TensorList;

[[graph::function]] Tensor running_means(const Tensor& x) {
  const int rows = x.shape(0);
  Tensor sums = graph::zeros({rows + 1, x.shape()[1]});
  for (int i = 0; i < rows; ++i) sums[i + 1] = sums[i] + x[i];
  return slice(sums, 0, 1, rows + 1) / reshape(graph::arange(rows) + 1, {rows, 1});
}

[[graph::function]] Tensor flattened(const Tensor& x, const Tensor& y) {
  if (x.shape() != y.shape()) throw std::invalid_argument("shapes differ");
  return reshape(graph::stack({x, y}, 1), {x.shape(0), -1})[-1] + broadcast_to(sum(y), {std::ssize(x)})[0];
}

[[graph::function]] Tensor dropout(const Tensor& x, graph::Generator& random) {
  return sum(where(uniform(random, x.shape()) < 0.5, x, graph::full(x.shape(), -1.F)));
}

// A length below zero is an error.
[[graph::function]] Tensor trimmed(const Tensor& x) { return sum(narrow(x, 0, 1, x.shape(0) - 2)); }

[[graph::function]] Tensor attend(TensorList& keys, const Tensor& key) {
  keys.push_back(key);
  return sum(reshape(stack(keys), {keys.size(), 2, 1}), 0);
}

int main() {
  graph::Generator random(5);
  TensorList keys;
  for (const int rows : {4, 3, 5, 2, 9, 1, 6}) {
    const Tensor x = reshape(graph::arange(2 * rows, graph::f32), {rows, 2});
    print(running_means(x)[-1], flattened(x, -x), dropout(x, random), attend(keys, x[-1]));
    try {
      print(trimmed(x));
    } catch (const graph::Error&) {
      print("too short");
    }
  }
}
