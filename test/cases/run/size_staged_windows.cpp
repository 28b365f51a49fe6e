// Windows take counters, staged numbers and tensors as bounds, and tensors grow by concat, in loops that stay loops.
// traces: every_slice <= 1
// nodes: every_slice <= 200
// traces: checked_window <= 1
// nodes: eliminate <= 400
// nodes: running_means <= 200
// nodes: prefix_loss <= 500
// traces: head <= 2
// traces: Filter::smooth <= 3
// nodes: doubling <= 100
// nodes: kept <= 200
// nodes: growth_loss <= 400
#include <graph/graph.hpp>
#include <iostream>
#include <string>
#include <vector>
using graph::arange, graph::concat, graph::f64, graph::print, graph::tensor, graph::Tensor;

[[graph::function]] Tensor every_slice(const Tensor& x) {
  Tensor digest = graph::zeros({}, f64);
  for (int begin = -7; begin <= 7; ++begin) {
    for (long end = -7; end <= 7; ++end) {
      const Tensor part = slice(x, 0, begin, end);
      digest = 0.99 * digest + sum(part) + part.shape(0);
    }
  }
  return digest;
}

[[graph::function]] Tensor checked_window(Tensor x, const Tensor& start, const Tensor& length) {
  x.at(0, start, length) *= 10;
  x.at(0, 0, length.item<short>()) += narrow(x, 0, start, length);
  return x;
}

[[graph::function]] Tensor eliminate(Tensor a) {
  const auto n = a.shape(0);
  for (int k = 0; k + 1 < n; ++k) {
    Tensor factors = a.at(0, k, n - k).at(1, k) / a[k][k];
    factors[0] = 0;
    a.at(0, k, n - k).at(1, k, n - k) -= outer(factors, slice(a[k], 0, k, n));
  }
  return a;
}

// The two windows are equally long, but only the run knows that.
[[graph::function]] Tensor running_means(const Tensor& x) {
  Tensor means = zeros_like(x);
  for (std::size_t i = 1; i < x.size(); ++i) means[i] = mean(slice(x, 0, 1, i + 1) - narrow(x, 0, 0, i) / 2);
  return means;
}

Tensor prefixes(Tensor x) {
  for (int i = 1; i < x.shape(0); ++i) x.at(0, i, x.shape(0) - i) += sin(sum(slice(x, 0, 0, i))) * slice(x, 0, 0, -i);
  return sum(x * x);
}

[[graph::function]] Tensor prefix_loss(const Tensor& x) { return graph::grad(prefixes, x); }
[[graph::function]] Tensor taped(const Tensor& x) { return prefixes(x); }

// Each of these needs a window's size on the host, and is unrolled for that.
[[graph::function]] Tensor sizes_on_host(const Tensor& x, const std::vector<Tensor>& weights) {
  Tensor total = 0, last = x;
  for (int i = 1; i < 4; ++i) total += sum(graph::eye(slice(x, 0, 0, i).shape(0)));
  for (int i = 1; i < 4; ++i) {
    if (i > 1) last = slice(x, 0, 0, i);
    total += weights[last.size() % 3];
  }
  Tensor trail = slice(x, 0, 0, 1);
  for (int i = 0; i < 3; ++i) trail = concat({trail, trail * 2});
  return total + sum(graph::eye(trail.size()));
}

// Here the size is lost in a list, so the whole trace starts again with fixed sizes.
[[graph::function]] Tensor size_through_list(const Tensor& x) {
  Tensor total = 0;
  for (int i = 1; i < 4; ++i) {
    const graph::TensorList both{slice(x, 0, 0, i), slice(x, 0, 1, i + 1)};
    const graph::Shape shape = stack(both).shape();
    total += shape.elements();
  }
  return total;
}

[[graph::function]] Tensor head(const Tensor& x, int first, int count) {
  const Tensor rest = slice(x, 0, first, x.shape(0));
  return narrow(rest, 0, 0, count);
}

struct Filter {
  [[graph::function]] Tensor smooth(const Tensor& x) const { return mean(slice(x, 0, -width, x.shape(0))); }
  int width = 2;
};

[[graph::function]] Tensor doubling(Tensor trail, const Tensor& limit) {
  while (sum(trail) < limit) trail = concat({trail, reshape(trail[-1] * 2, {1})});
  return trail;
}

[[graph::function]] Tensor kept(const Tensor& rows) {
  Tensor chosen = graph::zeros({0, 2}, f64);
  for (const Tensor& row : rows) {
    if (sin(row[0]) > 0.95) chosen = concat({chosen, expand_dims(row, 0)});
  }
  return chosen;
}

[[graph::function]] Tensor growth_loss(const Tensor& x) {
  const auto loss = [](Tensor sequence) {
    for (int i = 0; i < 50; ++i) sequence = concat({sequence, reshape(cos(mean(sequence)), {1})});
    return sum(sequence);
  };
  return graph::grad(loss, x);
}

// The first call's length fits neither, but does not get there.
[[graph::function]] Tensor if_positive(const Tensor& x, int length) {
  return x[0] > 0 ? sum(narrow(x, 0, 1, length) + tensor({1., 2.})) : x[0];
}

template <class Call>
void attempt(const Call& call) {
  try {
    print(call());
  } catch (const graph::Error& error) {
    const std::string text = error.what();
    const std::size_t place = text.find(".cpp:");
    std::cout << text.substr(place == std::string::npos ? 0 : text.find(' ', place) + 1) << '\n';
  }
}

int main() {
  const Tensor x = arange(5, f64) + 1;
  print(every_slice(x));
  for (const auto& [start, length] : {std::pair{1, 2}, {-2, 2}, {5, 0}, {0, 5}, {4, 2}, {0, 6}, {0, -1}, {-6, 1}}) {
    attempt([&] { return checked_window(x, start, length); });
  }
  attempt([&] { return slice(x, 0, 0, x[0]); });
  attempt([&] { return narrow(x, 0, 0, tensor({1, 2})); });

  const Tensor index = arange(40, f64);
  const Tensor upper = eliminate(cos(outer(index, index + 1)) + 9 * graph::eye(40, f64));
  print(upper[39][39], upper[7][30], max(abs(tril(upper) - diag(diag(upper)))) < 1e-12);
  print(sum(running_means(sin(index))));
  print(prefix_loss(x / 10));
  print(graph::grad(taped, x / 10));
  print(sizes_on_host(x, {10, 100, 1000}), size_through_list(x));

  for (const auto& [first, count] : {std::pair{1, 2}, {1, 3}, {-2, 1}, {0, 0}, {3, 3}, {2, -1}}) {
    attempt([&] { return head(x, first, count); });
  }
  Filter filter;
  print(filter.smooth(x), filter.smooth(index));
  for (filter.width = 1; filter.width < 8; filter.width += 2) print(filter.smooth(x));

  print(doubling(tensor({1}), 0), doubling(tensor({1}), 100));
  print(kept(reshape(index, {20, 2})), kept(graph::zeros({20, 2}, f64)).shape());
  print(growth_loss(x));
  print(if_positive(-index, 50), if_positive(-index, 3), if_positive(index + 1, 2));
}
