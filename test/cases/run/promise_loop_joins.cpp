// A loop gives each trip the dtypes and shapes that it has eagerly, and so does a run that makes no trip.
// nodes: smallest <= 45
// nodes: twelve_least <= 250
// nodes: many_results <= 800
// nodes: nested <= 400
// traces: open_sum <= 1
#include <array>
#include <cmath>
#include <graph/graph.hpp>
#include <iomanip>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

void show(const Tensor& x) { print(std::setprecision(12), x, x.dtype(), x.shape(), (x * graph::ones({})).dtype()); }

[[graph::function]] Tensor halving(Tensor n) {
  Tensor s = graph::zeros({});
  for (int i = 0; i < 3; ++i) {
    s += n / 2;
    n = n * 0.5;
  }
  return s;
}

[[graph::function]] Tensor leading_sum(const Tensor& rows) {
  Tensor total = 0;
  for (const Tensor& row : rows) {
    if (sum(row) < 0) break;
    total += row;
  }
  return total;
}

[[graph::function]] Tensor open_sum(const Tensor& rows) {
  open_size(rows, 0);
  open_size(rows, 1);
  Tensor total = 0;
  for (const Tensor& row : rows) {
    if (sum(row) < 0) continue;
    total += row;
  }
  return total / 2;
}

[[graph::function]] Tensor counted_sum(const Tensor& rows, int n) {
  Tensor total = 0;
  for (int i = 0; i < n; ++i) {
    if (i != 1) total += rows[i];
  }
  return total;
}

[[graph::function]] Tensor nested(const Tensor& rows, const Tensor& n) {
  Tensor a = 1;
  for (const Tensor& i : graph::range(n)) {
    Tensor b = 1;
    for (const Tensor& j : graph::range(n)) {
      Tensor c = 1;
      for (const Tensor& k : graph::range(j)) {
        Tensor d = 1;
        for (const Tensor& l : graph::range(i)) d = d / 2 + rows[(k + l) % 2];
        c = c / 2 + d;
      }
      b = b / 2 + c;
    }
    a = a / 2 + b;
  }
  return a;
}

[[graph::function]] Tensor smallest(const Tensor& values) {
  Tensor best = INFINITY;
  for (const Tensor& v : values) {
    if (v < best) best = v;
  }
  return best;
}

[[graph::function]] Tensor twelve_least(const Tensor& values) {
  std::array<Tensor, 12> best;
  for (Tensor& each : best) each = HUGE_VAL;
  for (const Tensor& v : values) {
    int limit = 0;
    for (Tensor& each : best) {
      if (v > limit++ && v < each) each = v;
    }
  }
  return best[0] + best[11];
}

[[graph::function]] Tensor many_results(const Tensor& values) {
  std::vector<Tensor> counts(12, Tensor(1));
  for (const Tensor& v : values) {
    int limit = 0;
    for (Tensor& each : counts) {
      if (v > limit++) each += v;
    }
  }
  print(counts[0], counts[1], counts[2], counts[3], counts[4], counts[5], counts[6], counts[7], counts[8], counts[9]);
  return stack(counts) / 2;
}

[[graph::function]] Tensor ordinary_changes(Tensor n, const Tensor& limit, const Tensor& step) {
  while (sum(n) < limit) n = n / 2 * 2 + step;
  return n / 2;
}

[[graph::function]] Tensor late_change(const Tensor& x, const Tensor& n) {
  Tensor a = 7, b = 7, c = 7, k = 0;
  do {
    print(a / 2, b / 2, c / 2);
    a = b;
    b = c;
    c = x;
    if (k == 5) return a / 2;
  } while (++k < n);
  return a;
}

[[graph::function]] Tensor lagging(const Tensor& rows, const Tensor& n) {
  Tensor total = 0, previous = 1;
  for (const Tensor& i : graph::range(n)) {
    total += previous / 2 * rows[0][0];
    previous = rows[i];
  }
  return total;
}

[[graph::function]] Tensor typed_trips(const Tensor& x, const Tensor& n) {
  Tensor total = 1;
  int count = 0;
  for (const Tensor& i : graph::range(n)) {
    print("trip", i);
    if (i == 1) total += x;
    print(total.dtype(), total.shape());
    if (total.ndim() == 0) continue;
    if (++count == 2) break;
  }
  return total * count;
}

[[graph::function]] Tensor collected(const Tensor& values) {
  graph::TensorList list;
  for (const Tensor& v : values) list.push_back(v > 2 ? v : 1);
  return stack(list) / 2;
}

[[graph::function]] Tensor slope(const Tensor& rows, const Tensor& w) {
  const auto loss = [&](const Tensor& weights) {
    Tensor total = 0, last = 0.5;
    for (const Tensor& row : rows) {
      if (sum(row) < 0) break;
      total += row * weights * last;
      last = sum(total) * 0.25;
    }
    return sum(total * total) + last;
  };
  return graph::grad([&](const Tensor& at) { return sum(graph::grad(loss, at) * at) + loss(at); }, w);
}

int main() {
  show(halving(astype(Tensor(7), graph::i32)));
  const Tensor rows = tensor({{1.F, 2.F}, {3.F, 4.F}, {-9.F, 0.F}, {1.F, 1.F}});
  for (const Tensor& each : {rows, -rows, graph::zeros({0, 2}), graph::ones({1, 3})}) {
    show(leading_sum(each));
    show(open_sum(each));
  }
  for (int n = 0; n < 5; ++n) {
    show(counted_sum(rows, n));
    show(nested(rows, n));
    show(ordinary_changes(astype(Tensor(3), graph::i32), n * 2, graph::full({}, 2.5F)));
    show(ordinary_changes(astype(Tensor(3), graph::i32), n * 2, graph::full({2}, 2.5F)));
    show(late_change(graph::full({}, 2.5F), n * n));
    show(lagging(rows, n));
    show(typed_trips(rows[0], n));
  }
  for (const Tensor& values : {tensor({3.F, 1.5F, 20.F}), tensor({-1.F, -2.F, -3.F}), graph::full({3}, INFINITY)}) {
    show(smallest(values));
    show(smallest(astype(values, graph::i32)));
    show(twelve_least(values));
    show(many_results(values));
    show(collected(values));
  }
  show(slope(rows, tensor({0.5F, 2.F})));
  show(slope(-rows, tensor({0.5F, 2.F})));
  show(graph::grad([&](const Tensor& x) { return sum(leading_sum(x)); }, rows));
}
