// Iterators as locals, ranges of the program's own, and members that are made from earlier ones.
// traces: Model::run <= 1
#include <algorithm>
#include <graph/graph.hpp>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

struct Stack {
  std::vector<Tensor> items;
  auto begin() { return items.begin(); }
  auto end() { return items.end(); }
};

struct Countdown {
  struct Position {
    int left;
    int operator*() const { return left; }
    void operator++() { --left; }
    bool operator!=(const Position& other) const { return left > other.left; }
  };
  int from;
  Position begin() const { return {from}; }
  Position end() const { return {0}; }
};

struct Settings {
  int width = 2;
  int area = width * width;
  Tensor scale = area + 1;
};

struct Model {
  std::vector<double> rates{0.5, 2, 4};
  std::vector<bool> enabled{true, false, true};
  std::map<std::string, Tensor> named{{"bias", 7.0}};
  Stack stack{{1.0, 2.0}};

  [[graph::function]] Tensor run(Tensor x) {
    for (auto rate = rates.begin(); rate != rates.end(); ++rate) {
      if (!enabled[std::distance(rates.begin(), rate)]) continue;
      x *= *rate;
      if (x > 5) break;
      *rate += 1;
    }
    std::vector<double> kept{1};
    if (x > 1000) return x;
    kept.push_back(x.item<double>());
    kept[0] += kept[1];
    if (const auto found = named.find("bias"); found != named.end()) x += found->second;
    for (Tensor& item : stack) item += x;
    for (const int left : Countdown{x.item<int>() % 5}) x += left;

    std::vector<Settings> settings(2);
    settings[1] = {.width = x.item<int>()};
    std::vector<int> order{3, 9, 4};
    const auto largest = std::max_element(order.begin(), order.end());
    order.erase(largest);
    return x + settings[0].scale + settings[1].scale + order.back() + kept[0];
  }
};

[[graph::function]] std::pair<Tensor, short> choose(const Tensor& c, std::pair<Tensor, short> a,
                                                    const std::pair<Tensor, short>& b, int n) {
  a = c > 0 ? b : a;
  print(c > 0 ? std::min(n, 1) : n);
  return a;
}

[[graph::function]] Tensor extended(std::vector<Tensor> xs, const Tensor& x) {
  if (x < 0) return x;
  xs.push_back(x);
  return sum(stack(xs));
}

int main() {
  print(extended({1, 2}, 3), extended({1, 2}, -3));
  Model model;
  for (double x : {1.0, 20.0, 0.5, 900.0}) print(model.run(x));
  print(tensor(model.rates), model.stack.items[1]);
  for (int c : {1, -1}) print(choose(c, {1, 1}, {0, 2}, 5).second);
}
