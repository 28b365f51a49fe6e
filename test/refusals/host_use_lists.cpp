// A list may change under a tensor's control, and then its size is staged.
#include <graph/graph.hpp>
#include <vector>
using graph::Tensor, graph::TensorList;

[[graph::function]] Tensor shaped_by_size(const Tensor& x) {
  TensorList kept;
  for (const Tensor& each : x) {
    if (each > 0) kept.push_back(each);
  }
  return graph::zeros({kept.size()});  // refused: graph-host-use
}

[[graph::function]] Tensor shaped_by_known_size(const Tensor& x) {
  TensorList kept;
  while (kept.size() < 3) kept.push_back(x);
  return graph::zeros({kept.size()});
}

[[graph::function]] Tensor copied_to_vector(Tensor x) {
  TensorList halves;
  while (x > 1) halves.push_back(x /= 2);
  std::vector<Tensor> copies;
  for (const Tensor& half : halves) copies.push_back(half);  // refused: graph-host-mutation
  return stack(copies);
}

TensorList history;
void remember(const Tensor& x) { history.push_back(x); }
void remember_in(TensorList& list, const Tensor& x) { list.push_back(x); }

[[graph::function]] void hidden(const Tensor& x) {
  remember(x);  // refused: graph-hidden-side-effect
}

[[graph::function]] void in_plain_sight(const Tensor& x) {
  if (x > 0) history.push_back(x);
  remember_in(history, x);
  if (x > 1) history.clear();
}
