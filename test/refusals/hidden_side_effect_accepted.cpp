// Writes that are in plain sight, are named at the call, or die with it.
#include <algorithm>
#include <graph/graph.hpp>
#include <memory>
#include <numeric>
#include <tuple>
#include <vector>
using graph::Tensor;

Tensor total;
int count;
std::vector<Tensor> layers;
struct Stats {
  Tensor mean;
  void clear() { mean = 0; }
} stats;

void add_to(Tensor& into) { into += 1; }
void add_through(Tensor* into) { add_to(*into); }
template <class F>
void twice(F f) {
  f();
  f();
}
[[graph::function]] void annotated() { ++count; }
void calls_annotated() { annotated(); }

struct Pass {
  const Tensor& input;
  Tensor& output;
  void run() const { output = input; }
};
struct Scaled {
  explicit Scaled(const Tensor& x) : value(x) { value *= 2; }
  ~Scaled() { value = 0; }
  Tensor value;
};

Tensor only_copies(Tensor x) {
  Tensor copy = total;
  copy[0] = 1;
  auto row = total[0];
  row += 1;
  auto&& named = total + 0;
  named = 2;
  x = total[1] * count;
  Stats mine = stats;
  mine.clear();
  for (Tensor layer : layers) layer += 1;
  std::vector<Tensor> mirror(layers.begin(), layers.end());
  mirror[0] = 0;
  mirror.emplace_back(total) += 1;
  std::copy(layers.begin(), layers.end(), mirror.begin());
  std::transform(layers.begin(), layers.end(), mirror.begin(), [](Tensor& layer) { return layer * 2; });
  x = std::accumulate(layers.begin(), layers.end(), x, [](Tensor&& sum, Tensor& layer) { return sum += layer; });
  *std::make_shared<Tensor>(total) += 1;
  auto [first, second] = std::tuple(total, count);
  second += std::max(count, 1);
  [copy]() mutable { copy += 1; }();
  [&] { copy += total; }();
  Pass{total, copy}.run();
  static const Tensor constant = graph::ones({3});
  const Scaled scaled(total);
  return std::accumulate(layers.begin(), layers.end(), scaled.value + constant + first);
}

int unevaluated() {
  if constexpr (false) ++count;
  return sizeof(++count);
}

[[graph::function]] Tensor accepted(Tensor& out) {
  static int calls;
  ++calls;
  total += 1;
  Tensor& alias = total;
  add_to(alias);
  add_to(total);
  add_to(layers[0]);
  add_through(&out);
  stats.clear();
  twice([&] { ++count; });
  annotated();
  calls_annotated();
  return only_copies(total) + unevaluated();
}
