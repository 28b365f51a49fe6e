// What the rules cannot stage is refused on its line, and never left eager.
#include <algorithm>
#include <graph/graph.hpp>
#include <memory>
#include <valarray>
#include <vector>
using graph::Tensor;

thread_local int depth = 0;
[[graph::function]] Tensor per_thread(const Tensor& x) {
  return x + depth;  // refused: graph-unsupported
}

[[graph::function]] Tensor members(const Tensor& x) {
  const std::valarray<int> table;  // refused: graph-unsupported
  return x;
}

struct Ranked {
  int rank;
  bool operator<(const Ranked& other) const { return rank < other.rank; }
};
[[graph::function]] Tensor sorted_by_operator(const Tensor& x) {
  std::vector<Ranked> order{{2}, {1}};
  std::stable_sort(order.begin(), order.end());  // refused: graph-unsupported
  return x + order[0].rank;
}

struct Noisy {
  Noisy() { graph::print("made"); }
  ~Noisy() { graph::print("gone"); }
};
[[graph::function]] Tensor temporary(const Tensor& x) {
  return Noisy(), x;  // refused: graph-unsupported
}

[[graph::function]] Tensor on_the_heap(const Tensor& x) {
  std::make_shared<Noisy>();  // refused: graph-unsupported
  return x;
}

struct Guarded {
  std::valarray<int> unused, used;
  [[graph::function]] Tensor count(const Tensor& x) const {
    return x + used.size();  // refused: graph-unsupported
  }
};

[[graph::function]] const char* verdict(const Tensor& /*x*/) {  // refused: graph-unsupported
  return "done";
}

template <class F>
[[graph::function]] Tensor call_back(F function) {  // refused: graph-unsupported
  return function();
}
Tensor with_state() {
  return call_back([count = 0]() mutable { return Tensor(++count); });
}

[[graph::function]] Tensor wide(const Tensor& x) {
  const long double exact = x.item<double>();  // refused: graph-unsupported
  return x;
}

[[graph::function]] long owners(const std::shared_ptr<Tensor>& shared) {
  return shared.use_count();  // refused: graph-unsupported
}
