// A list as a member, an argument and a result. What a failing call pushed stays, and what it did not touch stays too.
// traces: Window::add <= 3
// traces: split <= 1
#include <graph/graph.hpp>
#include <utility>
using graph::print, graph::tensor, graph::Tensor, graph::TensorList;

class Window {
 public:
  [[graph::function]] Tensor add(const Tensor& x) {
    graph::check(x >= 0, "negative");
    while (!kept_.empty() && kept_.back() < x) kept_.pop_back();
    kept_.push_back(x);
    graph::check(x < 100, "large");
    return mean(stack(kept_));
  }

  [[graph::function]] void try_on_copy(const Tensor& x) {
    TensorList changed = kept_;
    changed[0] = x;
    graph::check(x > 0, "not wanted");
    kept_ = std::move(changed);
    print("left", changed.size());  // NOLINT(bugprone-use-after-move): it is empty.
  }

  const TensorList& kept() const { return kept_; }

 private:
  TensorList kept_;
};

// The runs between zeros, which differ in length.
[[graph::function]] TensorList split(const Tensor& x) {
  TensorList runs, run;
  for (const Tensor& each : x) {
    if (each != 0) {
      run.push_back(each);
    } else if (!run.empty()) {
      runs.push_back(stack(run));
      run.clear();
    }
  }
  return runs;
}

[[graph::function]] Tensor longest(const TensorList& runs, TensorList& sums) {
  Tensor best = runs.front();
  for (const Tensor& run : runs) {
    if (run.size() > best.size()) best = run;
    sums.push_back(sum(run));
  }
  return best;
}

template <class Action>
void attempt(const Action& action) {
  try {
    action();
  } catch (const graph::Error&) {
    print("failed");
  }
}

int main() {
  Window window;
  for (const int x : {9, 7, -1, 8, 3, 500, 2}) {
    const TensorList before = x == 3 ? window.kept() : TensorList();
    attempt([&] { print(window.add(graph::full({}, x))); });
    print(stack(window.kept()), before.size());
  }
  for (const int x : {-4, 4}) {
    attempt([&] { window.try_on_copy(graph::full({}, x)); });
    print(stack(window.kept()));
  }
  TensorList sums;
  for (const Tensor& x : {tensor({1, 0, 2, 3, 4, 0, 5, 6, 0}), tensor({0, 0, 7, 7, 0, 8, 8, 0, 9})}) {
    const TensorList runs = split(x);
    for (const Tensor& run : runs) print(run);
    print(longest(runs, sums), stack(sums));
    attempt([&] { print(stack(runs)); });
  }
}
