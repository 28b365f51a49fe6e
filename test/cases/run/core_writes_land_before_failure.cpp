// Writes to the caller's state land up to the failure, and paths may leave it with different shapes.
#include <graph/graph.hpp>
#include <stdexcept>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

int visits = 0;

[[graph::function]] void copy_until(Tensor& out, const Tensor& from, const Tensor& count) {
  for (int i = 0; i < count; ++i) {
    ++visits;
    out[i] = from[i];
  }
}

[[graph::function]] void keep_part(Tensor& out, short& kind, const Tensor& x) {
  if (sum(x) > 0) {
    out = slice(x, 0, 0, 2);
    kind -= 30000;
  } else if (sum(x) < 0) {
    out = sum(x) > -5;
  }
}

[[graph::function]] void look_up(int& found, const Tensor& go) {
  const std::vector<int> table{4, 5};
  found = table.at(1);
  if (go) found = table.at(2);
  found += 100;
}

int main() {
  Tensor out = graph::zeros({4}, graph::i32);
  try {
    copy_until(out, tensor({7, 8}), 4);
  } catch (const graph::Error&) {
    print("failed", out, visits);
  }

  Tensor part;
  short kind = -10000;
  for (int last : {1, -3, -9}) {
    keep_part(part, kind, tensor({1, 2, last}));
    print(part, kind);
  }

  for (bool go : {false, true}) {
    int found = 0;
    try {
      look_up(found, go);
    } catch (const std::out_of_range&) {
      print("out of range");
    }
    print(found);
  }
}
