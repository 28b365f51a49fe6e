// A reference to a part of a tensor names a copy, so a write through it is refused.
#include <graph/graph.hpp>
#include <utility>
using graph::Tensor;

void halve(Tensor& x) { x /= 2; }  // noted: the write

[[graph::function]] Tensor lost(Tensor x, graph::TensorList list, int i) {
  auto&& row = x[i];  // noted: the copy
  row += 1;           // refused: graph-unsupported
  // says: 'row' looks like a reference, but names a copy of that part, so this write does not reach the tensor
  row[0] = 1;                       // refused: graph-unsupported
  halve(row);                       // refused: graph-unsupported
  [&] { row = 0; }();               // refused: graph-unsupported
  Tensor&& window = x.at(1, 0, 2);  // noted: the copy
  window *= 2;                      // refused: graph-unsupported
  auto&& last = list[-1];           // noted: the copy
  last = x;                         // refused: graph-unsupported
  for (auto&& each : x) ++each;     // refused: graph-unsupported
  return x;
}

[[graph::function]] Tensor kept(Tensor x, int i) {
  auto&& read = x[i];
  Tensor total = read * 2;
  auto&& moved = x[i];
  std::move(moved) = total;
  total = std::move(read);
  Tensor copy = x[i];
  copy += 1;
  auto&& computed = x + 1;
  computed += 1;
  for (auto&& count : graph::range(3)) total += ++count;
  for (auto&& row : x) total += row;
  x[i] += copy;
  return x + total;
}
