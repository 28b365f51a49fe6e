// NumPy's indexing and the array API in graph functions: staged and stored slices, masks, and a program's own names.
// traces: smooth <= 1
// traces: windows <= 1
// traces: from_members <= 3
#include <graph/graph.hpp>
using graph::ellipsis, graph::new_axis, graph::none, graph::Slice;
using graph::f64, graph::print, graph::Tensor;

constexpr Slice kInner(1, -1);

[[graph::function]] Tensor smooth(Tensor u, int passes) {
  for (int pass = 0; pass < passes; ++pass) {
    u(kInner) = (u(Slice(none, -2)) + u(Slice(2, none))) / 2;
    u[u < 0] *= -1;
  }
  return u(ellipsis, new_axis)(Slice(none, none, -2), 0);
}

[[graph::function]] Tensor windows(Tensor x, const Tensor& end) {
  Tensor total = 0.0;
  for (int i = 0; i < x.shape(0); ++i) {
    const Slice upto(none, i + 1), back(end, i - 1, -1);
    for (int j = 0; j < x.shape(1); ++j) x(i, j) += sum(x(upto, j));
    total += sum(x(back, Slice(1, none, 2)));
  }
  return total + x(-1, -1);
}

struct Crop {
  Slice rows;
  int first = 0;

  [[graph::function]] Tensor from_members(const Tensor& x) const { return x(rows, Slice(first, none)); }
};

// A copy may outlive the loop, so it has its bounds on the host.
[[graph::function]] Slice widest(int n) {
  Slice last;
  for (int i = 0; i < 3; ++i) last = Slice(i, n);
  return last;
}

template <class T>
T hypot(const T& a, const T& b) {
  return abs(a) + abs(b);
}
Tensor trunc(Tensor x) { return x - 100; }
Tensor sum(const Tensor& x, std::initializer_list<int> weights) { return graph::sum(x) * weights.size(); }

Tensor bump(const graph::Variable& w) { return (w += 1).value(); }

[[graph::function]] void names(Tensor x, const graph::Variable& w, double scale) {
  print(hypot(x, x), graph::hypot(x, scale), trunc(x[0]), trunc(w), graph::trunc(w), sum(x, {0, 0}));
  print(atan2(w, bump(w)), graph::sum(x(new_axis), {0, 1}, true), var(x, none, false, 1), clip(x, none, scale));
  print(diff(x, 0, 1, bump(w), scale), roll(x, int(scale)), cumprod(x), pad(x, {{1, 0}}, scale),
        graph::arange(1, int(scale) + 2));
  const std::vector<Tensor> halves = split(tile(x, {2}), 2), grids = meshgrid(x, x(Slice(0, 2)), "ij");
  print(halves[1], grids[1], searchsorted(sort(x), scale, "right"), nonzero(x > scale)[0]);
}

[[graph::function]] Tensor draws(graph::Generator& rng, const Tensor& x) {
  graph::Generator again = graph::Generator::from_state(rng.state());
  const Tensor order = graph::random::permutation(rng, x.shape(0));
  print(all(order == graph::random::permutation(again, x.shape(0))), graph::random::integers(rng, 0, 9, {x.shape(0)}));
  return where(graph::random::bernoulli(rng, 0.5, x.shape()), x[order], x[graph::random::categorical(rng, x)]);
}

int main() {
  const Tensor line = sin(graph::arange(7, f64) * 2), table = reshape(graph::arange(12, f64), {3, 4});
  for (const int passes : {0, 1, 4}) print(smooth(line, passes));
  for (const int end : {2, 0, -7}) print(windows(table, graph::full({}, end)));
  Crop crop{Slice(1, none)};
  for (crop.first = 0; crop.first < 4; ++crop.first) print(crop.from_members(table));
  crop.rows = Slice(none, none, -2);
  print(crop.from_members(table), line(widest(4)), line(widest(-1)));
  const graph::Variable w(graph::full({}, 1.5));
  for (const double scale : {1.0, 2.5}) names(graph::tensor({3.5, -1.0, 2.0}), w, scale);
  graph::Generator rng(1);
  for (int n = 2; n < 7; ++n) print(draws(rng, line(Slice(0, n))));
}
