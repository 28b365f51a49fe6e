// A scope guard that holds a lambda, a base that casts to its derived class, and objects that tensors choose.
// traces: guarded <= 1
// traces: Stepper::run <= 1
#include <graph/graph.hpp>
#include <tuple>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

template <class F>
struct Finally {
  F action;
  ~Finally() { action(); }
};
template <class F>
Finally(F) -> Finally<F>;

template <class F>
class Rollback {
 public:
  Rollback(F&& undo, int times) : undo_(std::move(undo)), times_(times) {}
  Rollback(const Rollback&) = delete;
  ~Rollback() {
    for (int i = 0; is_armed_ && i < times_; ++i) undo_();
  }
  void dismiss() { is_armed_ = false; }

 private:
  F undo_;
  int times_;
  bool is_armed_ = true;
};

[[graph::function]] Tensor guarded(Tensor x, int& trips) {
  Tensor total = 0;
  while (x < 6) {
    const Finally count{[&] { ++trips; }};
    Rollback undo([&total] { total -= 1; }, x.item<int>());
    x += 1;
    if (x == 2) continue;
    if (x == 5) break;
    total += 100;
    undo.dismiss();
  }
  return total;
}

template <class Derived>
struct Stepper {
  [[graph::function]] Tensor run(Tensor x) {
    for (; x < 100; ++static_cast<Derived*>(this)->steps) x = static_cast<Derived*>(this)->step(x);
    return x + static_cast<const Derived&>(*this).steps;
  }
};

struct Scaling : Stepper<Scaling> {
  Tensor step(const Tensor& x) const { return x * factor; }
  int factor = 2, steps = 0;
};

struct Item {
  int weight, label;
};

[[graph::function]] int swap_heavy(const Tensor& limit, std::vector<Item>& a, std::vector<Item>& b) {
  if (limit < a[0].weight) a.swap(b);
  return a[0].weight;
}

[[graph::function]] int ranked(const Tensor& x, Item a, Item b, Tensor (*score)(const Tensor&)) {
  const auto twice = +[](const Tensor& t) { return t > 0 ? t * 2 : t; };
  (x > 0 ? a : b) = Item{score(twice(x)).item<int>(), 7};
  (x > 2 ? a : b).label += 1;
  print(std::tie(a.weight, a.label) < std::make_tuple(3, 8), std::tie(a.weight, a.label) >= std::tie(b.weight, b.label),
        std::pair(a.weight, 1.0) != std::pair(3, 1.0));
  return a.weight * 1000 + a.label * 100 + b.weight * 10 + b.label;
}

int main() {
  for (int x : {1, 3, -1}) print(ranked(x, {1, 2}, {3, 4}, [](const Tensor& t) { return t + 1; }));
  int trips = 0;
  for (int x : {0, 5, 9}) {
    print(guarded(x, trips));
    print(trips);
  }
  Scaling scaling;
  print(scaling.run(3));
  scaling.factor = 5;
  print(scaling.run(3));
  std::vector<Item> a{{5, 1}}, b{{2, 2}};
  print(swap_heavy(3, a, b));
  print(a[0].label, b[0].label);
}
