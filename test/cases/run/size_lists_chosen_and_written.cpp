// A tensor chooses between two lists, and a part of a list's tensor is written whatever its shape.
#include <graph/graph.hpp>
#include <iterator>
using graph::print, graph::tensor, graph::Tensor, graph::TensorList;

[[graph::function]] Tensor larger_side(const Tensor& x) {
  TensorList above, below;
  for (const Tensor& each : x) (each > 0 ? above : below).push_back(each);
  if (std::empty(above)) print("none above");
  const TensorList& larger = std::size(above) > std::ssize(below) ? above : below;
  return stack(larger) * larger.size();
}

[[graph::function]] void mark(TensorList& list, const Tensor& which) {
  list[which][0] = 7;
  list.back()[-1] += 1;
}

int main() {
  print(larger_side(tensor({1, -2, 3})), larger_side(tensor({-1, -2, -3})));
  TensorList list{tensor({1, 2}), tensor({3, 4, 5})};
  for (const int which : {0, 1}) {
    mark(list, which);
    print(list[0], list[1]);
  }
}
