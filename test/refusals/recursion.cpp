// Recursion that only a tensor's value ends.
#include <graph/graph.hpp>
#include <vector>
using graph::Tensor;

#define STOP_AT_ZERO(n) \
  if ((n) == 0) return 0

template <class T>
T triangle(T n) {
  STOP_AT_ZERO(n);             // noted: the tensor condition
  return n + triangle(n - 1);  // noted: the recursive call
}

Tensor odd(const Tensor& n);
Tensor even(const Tensor& n) { return n == 0 ? Tensor(true) : odd(n - 1); }
Tensor odd(const Tensor& n) { return ~even(n); }

[[graph::function]] Tensor itself(const Tensor& x) {
  if (x > 1) return itself(x / 2);  // refused: graph-recursion
  // says: only a tensor's value ends the recursion of 'itself', so building the graph would never end; write a loop
  return x;
}

[[graph::function]] void refused(const Tensor& x) {
  triangle(x);              // refused: graph-recursion
  triangle(x.item<int>());  // refused: graph-recursion
  odd(x);                   // refused: graph-recursion
}

Tensor bounded(const Tensor& x, int depth) {
  if (depth == 0 || x < 1) return x;
  return bounded(x / 2, depth - 1);
}
struct Tree {
  Tensor value;
  std::vector<Tree> children;
};
Tensor pruned_sum(const Tree& tree) {
  if (tree.value < 0) return 0;
  Tensor total = tree.value;
  for (const Tree& child : tree.children) total += pruned_sum(child);
  return total;
}

[[graph::function]] Tensor accepted(const Tensor& x, const Tree& tree) {
  if (x > 0) return triangle(4) + bounded(x, 3) + pruned_sum(tree);
  return itself(x);
}
