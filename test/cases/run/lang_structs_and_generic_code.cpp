// Structs, methods, packs and generic lambdas are staged field by field.
// traces: survey <= 1
#include <array>
#include <graph/graph.hpp>
#include <optional>
#include <string>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

double g_start = 1;

struct Interval {
  double low = g_start, high = -1;
  int ends[2] = {0, 7};
  friend Interval operator+(Interval a, double by) {
    a.low += by;
    return a;
  }
};

class Tally {
 public:
  void add(const Tensor& x) {
    if (x > 0) total_ += x;
    ++count_;
  }
  Tensor mean() const { return total_ / count_; }

 private:
  Tensor total_ = graph::zeros({});
  int count_ = 0;
};

template <class... Values>
auto total(Values... values) {
  return (values + ...);
}

[[graph::function]] Interval survey(const Tensor& xs, Tally& tally, std::optional<double> limit,
                                    const std::string& label) {
  struct Best {
    int at;
    Tensor value;
  };
  static const Tensor kOffset = tensor({1.f, 2.f, 3.f});
  Best best{-1, xs[0]};
  Interval seen;
  int calls = 0;
  auto twice = [&](const auto& value) { return ++calls, value + value; };
  auto next = [ticket = xs[0].item<int>()]() mutable { return ticket++; };
  for (int i = 0; i < xs.shape(0); ++i) {
    tally.add(xs[i]);
    if (xs[i] > best.value) best = {i, xs[i] + kOffset[i]};
    if (limit && xs[i] > *limit) seen = seen + twice(xs[i].item<double>());
    seen.ends[0] = next();
  }
  print(label, best.at, twice(best.value), calls, total(best.at, 0.5, tally.mean()));
  return seen;
}

int main() {
  Tally tally;
  for (float middle : {5.f, -5.f}) {
    const Interval seen = survey(tensor({1.f, middle, 3.f}), tally, 2.0, "survey");
    print(seen.low, seen.high, seen.ends[0], seen.ends[1], tally.mean());
    g_start = 100;
  }
}
