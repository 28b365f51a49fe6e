// Where a weak value joins one of another type, each path keeps its own dtype, weakness and shape.
#include <algorithm>
#include <graph/graph.hpp>
#include <iomanip>
#include <string>
#include <tuple>
using graph::print, graph::stack, graph::tensor, graph::Tensor;

/// A product with a `u8` tells a weak integer from an ordinary one, and one with an `f32` a weak `f64`.
void show(const Tensor& x) {
  print(std::setprecision(12), x, x.dtype(), x.shape(), (x * astype(Tensor(1), graph::u8)).dtype(),
        (x * graph::ones({})).dtype());
}

template <class Function>
void attempt(const Function& function) {
  try {
    show(function());
  } catch (const graph::Error& error) {
    const std::string text = error.what();
    const std::size_t place = text.find(".cpp:"), start = place == text.npos ? 0 : text.find(": ", place) + 2;
    print("threw", text.substr(start, text.find('\n') - start));
  }
}

[[graph::function]] Tensor large(const Tensor& x) {
  Tensor best = 5000000000LL;
  if (x > 0) best = x;
  return best;
}

[[graph::function]] Tensor halved(Tensor n, const Tensor& c) {
  if (c > 0) n = n * 0.5;
  return n / 2;
}

[[graph::function]] Tensor used(const Tensor& x, const Tensor& c) {
  Tensor n = -7;
  if (c > 0) n = x;
  print(n / 2, n % 4, n < 0, n == x, -n, abs(n), sqrt(abs(n)), n + x, n * 0.1, n.item<int>(), n.item<double>());
  print(std::setw(6), n, std::fixed, n, maximum(n, 1), where(n > 0, n, 0.5), clip(n, -3, 3), sum(n), pow(n, 2));
  print(stack({n, n + 1}), stack({n, x}), reshape(n, {1}), astype(n, graph::f64), zeros_like(n), full({2}, n));
  graph::host_call([](const Tensor& seen) { show(seen); }, n);
  graph::host_call([&] { show(n); });
  n /= 2;
  return n;
}

[[graph::function]] Tensor by_switch(const Tensor& k, const Tensor& x) {
  Tensor y = 0.1;
  switch (k.item<int>()) {
    case 0:
      y = 3;
      break;
    case 1:
      return true;
    case 2:
      y = x;
      break;
    case 3:
      y = sum(x);
      y = 2.5F;
  }
  return y / 2;
}

[[graph::function]] Tensor chosen(const Tensor& x, const Tensor& c) {
  Tensor a = 5, b = x;
  print((c > 0 ? a : b) / 2, std::max(a, b) / 2, std::min(a, b) / 2, (c > 1 ? x : 9) / 2);
  (c > 0 ? a : b) /= 2;
  (c > 1 ? a : b) = 11;
  return a / 2 + b / 2;
}

[[graph::function]] Tensor weak_or_not(const Tensor& x, const Tensor& c) {
  const Tensor n = c > 0 ? x : 300;
  return n + astype(c, graph::u8);
}

[[graph::function]] Tensor asks_for_types(const Tensor& x, const Tensor& c) {
  print("before");
  Tensor n = 7, m = 0.5;
  if (c > 0) n = x;
  print(n.dtype(), n.ndim(), n.size());
  if (c > 1) m = sum(x);
  print("between");
  Tensor like = graph::ones({}, n.dtype());
  if (c < 1) like = sum(x);
  print(like / 2);
  if (m.dtype() == graph::f64) return graph::ones(n.shape(), n.dtype());
  for (int i = 0; i < 3; ++i) print(astype(m + i, n.dtype()));
  return m;
}

[[graph::function]] Tensor fails_on_one_path(const Tensor& x, const Tensor& c) {
  Tensor total = 0;
  if (c > 0) total += x;
  print("reached");
  total[0] += 1;
  return total[1] + total.shape(0);
}

[[graph::function]] Tensor indexes(Tensor x, const Tensor& c) {
  Tensor at = 0, value = 2.7, count = 1;
  if (c > 0) {
    at = argmax(x);
    value = x[0];
    count = astype(c, graph::i64) + 1;
  }
  x[at] = value;
  for (const Tensor& i : graph::range(count)) x[i] += i * 300 + value;
  check(count, "counted");
  return narrow(x, 0, at, 1) + x;
}

struct Tracker {
  Tensor best = 5000000000LL, total = 0;
  graph::Variable kept{graph::zeros({})};

  [[graph::function]] void see(const Tensor& x) {
    if (x > 0) best = x;
    if (x > 1) total += tensor({1.F, 2.F});
    kept.assign(best / 2);
    graph::host_call([this] { show(best); });
    check(x != -2, "not -2");
    if (x == -3) best = 0.5;
  }
};

[[graph::function]] std::tuple<Tensor, int, Tensor> several(const Tensor& x, const Tensor& c) {
  if (c > 0) return {x, 1, 2};
  return {0.1, 2, x};
}

[[graph::function]] Tensor listed(const Tensor& x, const Tensor& c) {
  graph::TensorList first, second;
  first.push_back(7);
  if (c > 0) first.push_back(x);
  if (c > 0) second.push_back(x);
  second.push_back(7);
  print(first[0] / 2, second.back() / 2, stack(first) / 2);
  first.push_back(c > 1 ? x : 9);
  first[0] += 1;
  for (const Tensor& each : first) print(each / 2);
  return stack(second) / 2;
}

[[graph::function]] void extend(graph::TensorList& list, const Tensor& x) {
  if (x > 0) list.push_back(x);
  list.push_back(3);
}

[[graph::function]] Tensor scaled(const Tensor& x, const Tensor& c) { return c > 0 ? x * x : 0.5; }

struct Reporter {
  const Tensor& watched;
  ~Reporter() { print("leaving with", watched / 2); }
};

[[graph::function]] Tensor unwinds(const Tensor& x, const Tensor& c) {
  Tensor n = 7;
  const Reporter reporter{n};
  if (c > 0) n = x;
  print(n.dtype());
  return matmul(n, x);
}

[[graph::function]] Tensor stacked(const Tensor& x, const Tensor& c) {
  const Tensor n = c > 0 ? x : 7, m = c > 1 ? x : 2.5;
  return stack({n, m, n});
}

[[graph::function]] void compared(const Tensor& x, const Tensor& c) {
  Tensor n = -1, flag = true;
  if (c > 0) n = x;
  if (c > 1) flag = x > 9;
  print(n < 0, n < x, n == 4294967295U, n > astype(x, graph::u8), flag + flag, ~flag, ~n, n >> 1, n % 3);
}

[[graph::function]] Tensor gradient_by_either(const Tensor& x, const Tensor& c) {
  const Tensor w = c > 0 ? x : 0.1;
  print("once");
  return graph::grad([&](const Tensor& a) { return a * a * w; }, w);
}

[[graph::function]] Tensor gradient_of_either(const Tensor& x, const Tensor& c) {
  return graph::grad([&](const Tensor& a) { return c > 0 ? a * a : 0; }, x);
}

[[graph::function]] void written_by_index(Tensor& x, const Tensor& c) {
  if (c > 0) x = x * 0.5;
  x[0] = 2.5;
  check(c < 2, "below 2");
  x[1] = 4.5;
}

int main() {
  const Tensor f = astype(Tensor(2.5), graph::f32), v = tensor({1.5F, 4.F});
  for (const int c : {0, 1, 2}) {
    print("c is", c);
    show(large(astype(Tensor(c), graph::i32)));
    show(halved(tensor({7, 9}), c));
    show(used(f, c));
    show(used(astype(Tensor(9), graph::u32), c));
    show(chosen(f * 2 * c, c));
    show(weak_or_not(astype(Tensor(300), graph::i32), c));
    show(asks_for_types(v, c));
    attempt([&] { return fails_on_one_path(v, c); });
    show(indexes(tensor({1.F, 5.F, 2.F}), c));
    attempt([&] { return unwinds(v, c); });
    attempt([&] { return stacked(v, c); });
    compared(astype(Tensor(3), graph::u32), c);
    show(gradient_by_either(f, c));
    attempt([&] { return gradient_of_either(f, c); });
    Tensor long_one = graph::ones({5000}, graph::i32);
    attempt([&] { return written_by_index(long_one, c), long_one; });
    show(long_one);
    const auto [a, n, b] = several(v, c);
    show(a + n);
    show(b);
    show(listed(f, c));
    graph::TensorList list;
    extend(list, f * c);
    extend(list, f * (c - 1));
    show(stack(list));
    show(graph::grad([&](const Tensor& x) { return scaled(x, c) * x; }, f));
  }
  for (int k = 0; k < 5; ++k) show(by_switch(k, v));
  Tracker tracker;
  for (const int x : {-1, -2, 1, -3, -2, 2, 3}) {
    attempt([&] {
      tracker.see(astype(Tensor(x), graph::i32));
      return tracker.total;
    });
    show(tracker.best);
    show(tracker.kept);
  }
}
