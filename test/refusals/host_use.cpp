// A number that depends on a tensor is needed while the graph is built.
#include <algorithm>
#include <array>
#include <graph/graph.hpp>
#include <string>
#include <vector>
using graph::Tensor;

#define BLANK(n) graph::zeros({n})

[[graph::pure]] int elsewhere(int n);
int count_of(const Tensor& x) { return sum(x).item<int>(); }
int side_of(const Tensor& x) {
  if (x > 0) return 1;
  return 0;
}
int doubled(int n) { return 2 * n; }
template <class T>
Tensor blank(T n) {
  return graph::zeros({n});  // noted: the shape
}
Tensor blank_twice(int n) { return blank(doubled(n)); }  // noted: the call chain
struct Sizes {
  int staged, host;
};

[[graph::function]] void each_use(const Tensor& x, const std::vector<Tensor>& layers) {
  const int n = x.item<int>();  // noted: the source
  graph::zeros({2, n});         // refused: graph-host-use
  // says: a number that depends on a tensor is used as a shape, a length, an axis or another setting of an op
  BLANK(n + 1);             // refused: graph-host-use
  sum(x, 0, n > 0);         // refused: graph-host-use
  slice(x, n, 0, 1);        // refused: graph-host-use
  graph::print(layers[n]);  // refused: graph-host-use
  // says: is used as the index of a container
  const int table[] = {1, 2};
  graph::print(table[n]);
  graph::print(*(table + n));
  graph::print(*(layers.begin() + n));  // refused: graph-host-use
  graph::print(*(x > 0 ? table : &n));  // refused: graph-host-use
  // says: is used as the choice between two pointers
  const std::vector<int> sized(n);
  graph::print(std::to_string(n));  // refused: graph-host-use
  elsewhere(n);                     // refused: graph-host-use
  x.to_vector<int>();               // refused: graph-host-use
  // says: 'to_vector' needs the tensor's values
}

[[graph::function]] void each_source(const Tensor& x) {
  blank_twice(count_of(x));         // refused: graph-host-use
  BLANK(side_of(x));                // refused: graph-host-use
  BLANK(x > 0 ? 1 : 2);             // refused: graph-host-use
  BLANK(std::max(count_of(x), 1));  // refused: graph-host-use
  int trips = 0;
  for (Tensor y = x; y > 1; y /= 2) {
    BLANK(trips);  // refused: graph-host-use
    ++trips;
  }
  int first = 0;
  for (; first < 3; ++first) {
    if (x[first] > 0) break;
  }
  BLANK(first);  // refused: graph-host-use
  int late = 0, later = 0;
  for (int i = 0; i < 3; ++i) {
    BLANK(later);  // refused: graph-host-use
    later = late;
    late = count_of(x);
  }
  int chosen = 0;
  switch (count_of(x)) {
    case 1:
      chosen = 1;
  }
  const auto make = [&] {
    BLANK(chosen);  // refused: graph-host-use
  };
  make();
  Sizes sizes{0, 1};
  sizes.staged = count_of(x);
  BLANK(sizes.host);
  BLANK(sizes.staged);  // refused: graph-host-use
}

void reset(int& n) { n = 2; }

[[graph::function]] Tensor accepted(Tensor x, const std::vector<Tensor>& layers, int rows) {
  int n = count_of(x);
  std::vector<int> numbers;
  numbers.push_back(n);
  graph::print(x[n], narrow(x, 0, n, n), graph::tensor({n, n}), graph::full({2}, n), doubled(n), n);
  graph::print(x > 0 ? "up" : "down");
  blank_twice(rows);
  BLANK(x.shape(0) + x.size() + x.ndim() + sizeof n);
  n = 3;
  BLANK(n);
  n = count_of(x);
  reset(n);
  BLANK(n);
  if (x > 0) {
    int inner = rows;
    inner += 1;
    BLANK(inner);
  }
  for (std::size_t i = 0; i < layers.size() && x < 9; ++i) x += layers[i];
  int used = 0;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (x > 5) continue;
    while (x < 0) x += layers[i];
    if (x > 4) break;
    x += layers[i];
  }
  for (const Tensor& row : x) graph::print(row, layers[used++]);
  if (x > 7) return x;
  rows = 5;
  return BLANK(rows);
}
