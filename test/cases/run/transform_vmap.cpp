// vmap equals its loop: in large ops, under masks, in groups, and item by item where there are effects.
// traces: straight <= 1
// traces: paths <= 3
// nodes: paths <= 900
#include <graph/graph.hpp>
#include <map>
#include <optional>
#include <stdexcept>
using graph::f64, graph::print, graph::tensor, graph::Tensor, graph::vmap;

struct Point {
  Tensor x;
  std::optional<Tensor> weight;
  std::map<int, Tensor> extra;
};

[[graph::function]] Point straight(const Point& points, const Tensor& matrix, const Tensor& picks) {
  const auto one = [&](const Point& p, const Tensor& pick) {
    return Point{tanh(matmul(matrix, p.x))[pick] * *p.weight, std::nullopt, {{3, sum(matrix)}}};
  };
  return vmap(one, points, picks);
}

// Every way out of a loop, with a shared inner loop and a weak start.
std::pair<Tensor, Tensor> wander(Tensor x, const Tensor& steps) {
  Tensor total = 0;
  if (x > 9) return {total, -x};
  for (int i = 0; i < 40; ++i) {
    if (x < 0.5) continue;
    while (x > 2) {
      x = sqrt(x) * 1.2;
      if (abs(x - 2.2) < 0.05) return {total, x};
    }
    for (const Tensor& k : graph::range(steps)) x -= 0.01 * k;
    total += x;
    if (total > 12) break;
  }
  return {total, x};
}

[[graph::function]] void paths(const Tensor& xs, const Tensor& steps) {
  const auto [totals, ends] = vmap([&](const Tensor& x) { return wander(x, steps); }, xs);
  print(totals.dtype(), totals.size(), sum(totals * cos(xs)), sum(ends * cos(xs)));
}

[[graph::function]] Tensor slopes(const Tensor& xs) {
  const auto root = [](const Tensor& x) {
    Tensor y = x;
    while (abs(y * y - x) > 1e-9) y = (y + x / y) / 2;
    return x < 3 ? y : log(x - 3);
  };
  const Tensor outside = graph::grad([&](const Tensor& all) { return sum(vmap(root, all)); }, xs);
  const Tensor inside = vmap([&](const Tensor& x) { return graph::grad(root, x); }, xs);
  const Tensor forward = graph::jvp([&](const Tensor& all) { return vmap(root, all); }, xs, 1).second;
  return graph::stack({outside, inside, forward});
}

// The second item fails late, the third early, and the fourth would never end.
[[graph::function]] Tensor failing(const Tensor& xs, const Tensor& table) {
  return vmap(
      [&](Tensor x) {
        if (x == 7) throw std::domain_error("seven");
        while (x < 0) x *= 1;
        return table[x];
      },
      xs);
}

[[graph::function]] Tensor effects(const Tensor& xs, graph::Generator& rng, Tensor& seen) {
  return vmap(
      [&](const Tensor& x) {
        seen += x;
        if (x > 1) print("large", x);
        return x + uniform(rng, {2}, f64);
      },
      xs);
}

[[graph::function]] Tensor prefixes(const Tensor& x, const Tensor& ends, const Tensor& scales) {
  return vmap(
      [&](const Tensor& scale) { return vmap([&](const Tensor& n) { return scale * sum(slice(x, 0, 0, n)); }, ends); },
      scales);
}

[[graph::function]] Tensor ragged(const Tensor& x, const Tensor& ends) {
  return vmap([&](const Tensor& n, const Tensor& scale) { return slice(x, 0, 0, n) * scale; }, ends, x);
}

template <class Call>
void attempt(const Call& call) {
  try {
    print(call());
  } catch (const std::exception& error) {
    const std::string text = error.what();
    const std::size_t start = text.find(".cpp:") != std::string::npos ? text.find(": ") + 2 : 0;
    print("threw", text.substr(start, text.find('\n') - start));
  }
}

int main() {
  const Tensor table = reshape(sin(graph::arange(12, f64)), {4, 3});
  const Point moved = straight({table, tensor({1., 2., 3., 4.}), {}}, slice(table, 0, 0, 2), tensor({0, 1, -1, 0}));
  print(moved.x, moved.weight.has_value(), moved.extra.at(3));
  for (const int n : {5, 300, 131, 7}) paths(graph::linspace(0, 11, n, f64), graph::full({}, 3));
  paths(tensor({10., 11., 12., 13., 14.}), graph::full({}, 3));
  print(slopes(tensor({0.25, 2., 5.})));
  for (const Tensor& xs : tensor({{0, 1, 2, 3}, {0, 9, 7, -1}, {1, 7, 9, 2}, {0, 9, 1, -1}}))
    attempt([&] { return failing(xs, table); });
  graph::Generator rng(2);
  Tensor seen = graph::zeros({}, f64);
  print(effects(tensor({0.5, 2., 3.}), rng, seen));
  print(seen, prefixes(table[1], tensor({1, 3}), tensor({1., -2.})));
  for (const Tensor& ends : {tensor({2, 2, 2}), tensor({2, 1, 2}), tensor({2, 2})})
    attempt([&] { return ragged(table[1], ends); });
  attempt([&] { return slopes(graph::zeros({0}, f64)); });
}
