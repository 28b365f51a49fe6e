// The further workloads of workloads.py, so that tuning is not fitted to those of product.cpp.
#define main product_main
#include "product.cpp"
#undef main

[[graph::function]] auto lu(Tensor a) {
  const auto n = a.shape(0);
  const Tensor positions = graph::arange(n, graph::i64);
  Tensor order = positions;
  for (int k = 0; k < n; ++k) {
    const Tensor pivot = argmax(where(positions >= k, abs(a.at(1, k)), -1));
    swap(a[k], a[pivot]);
    swap(order[k], order[pivot]);
    const Tensor factors = where(positions > k, a.at(1, k) / a[k][k], 0);
    a -= outer(factors, where(positions > k, a[k], 0));
    a.at(1, k) = where(positions > k, factors, a.at(1, k));
  }
  return std::tuple{a, order};
}

[[graph::function]] auto heat(Tensor u, In rate, In steps) {
  const auto rows = u.shape(0), columns = u.shape(1);
  for (int step = 0; step < steps; ++step) {
    const Tensor q = pad(u, 1);
    auto shifted = [&](int row, int column) { return narrow(narrow(q, 0, row, rows), 1, column, columns); };
    u += rate * (shifted(0, 1) + shifted(2, 1) + shifted(1, 0) + shifted(1, 2) - 4 * u);
  }
  return std::tuple{u};
}

[[graph::function]] auto knapsack(In weights, In values, Tensor best) {
  const auto room = best.shape(0);
  for (int item = 0; item < weights.shape(0); ++item) {
    const Tensor before = graph::concat({graph::full({room}, -values[item]), best});
    best = maximum(best, narrow(before, 0, room - weights[item], room) + values[item]);
  }
  return std::tuple{best};
}

[[graph::function]] auto attention(In q, In k, In v) {
  const Tensor positions = graph::arange(q.shape(1));
  const Tensor scores = matmul(q, transpose(k, {0, 2, 1})) / 8;
  return std::tuple{matmul(softmax(where(expand_dims(positions, 1) >= positions, scores, -1e9)), v)};
}

[[graph::function]] auto metropolis(Tensor x, In moves, In thresholds) {
  auto density = [](In at) { return cos(3 * at) - 2 * log1p(at * at); };
  Tensor here = density(x), accepted = graph::zeros(x.shape(), graph::i32);
  for (int step = 0; step < moves.shape(0); ++step) {
    const Tensor proposed = x + moves[step], there = density(proposed), takes = there - here > thresholds[step];
    x = where(takes, proposed, x);
    here = where(takes, there, here);
    accepted += takes;
  }
  return std::tuple{x, accepted};
}

[[graph::function]] auto moments(In x) {
  const Tensor centre = mean(x, 0);
  return std::tuple{centre, sqrt(mean(square(x - centre), 0)), max(abs(x), 1)};
}

int main(int argc, char** argv) {
  if (argc != 4) return product_main(argc, argv);
  const Protocol run{argv[1], argv[2], argv[3]};
  const bool known = run.measure("lu", lu, "a") || run.measure("heat", heat, "u", "rate", "steps") ||
                     run.measure("knapsack", knapsack, "weights", "values", "best") ||
                     run.measure("attention", attention, "q", "k", "v") ||
                     run.measure("metropolis", metropolis, "x", "moves", "thresholds") ||
                     run.measure("moments", moments, "x");
  return known ? 0 : product_main(argc, argv);
}
