// Sets, lists, adaptors, bitsets and strings belong to the host, and the numbers in their elements are staged.
// traces: blocked_steps <= 2
// traces: reachable <= 1
#include <deque>
#include <forward_list>
#include <graph/graph.hpp>
#include <list>
#include <map>
#include <queue>
#include <set>
#include <stack>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] int blocked_steps(std::set<int>& blocked, const Tensor& path, int start) {
  int count = static_cast<int>(blocked.count(start));
  for (const Tensor& step : path) count += blocked.contains(step.item<int>()) ? 1 : 0;
  for (const int each : blocked) count += 10 * each;
  return blocked.find(4) != blocked.end() ? -count : count;
}

using Edges = std::set<std::pair<int, int>>;

[[graph::function]] double reachable(const Edges& edges, const Tensor& weights) {
  std::queue<std::pair<int, double>> open;
  std::unordered_set<int> seen{0};
  std::stack<double> costs;
  std::priority_queue<int> largest;
  open.emplace(0, 0.0);
  while (!open.empty()) {
    const auto [node, cost] = open.front();
    open.pop();
    costs.push(cost);
    largest.push(node);
    for (const auto& [from, to] : edges) {
      if (from == node && seen.insert(to).second) open.push({to, cost + weights[to].item<double>()});
    }
  }
  double total = largest.top();
  for (; !costs.empty(); costs.pop()) total = 2 * total + costs.top();
  return total;
}

struct Stage {
  double gain;
  Tensor bias;
};

[[graph::function]] Tensor through(std::list<Stage>& stages, const std::forward_list<double>& limits, Tensor x) {
  std::list<double> peaks{1, max(x).item<double>()};
  std::deque<double> window;
  for (Stage& stage : stages) {
    x = x * stage.gain + stage.bias;
    if (max(x) > limits.front()) stage.gain /= 2;
    peaks.push_front(max(x).item<double>());
    window.push_back(min(x).item<double>());
    if (window.size() > 2) window.pop_front();
  }
  peaks.pop_back();
  for (auto peak = peaks.begin(); peak != peaks.end(); ++peak) x += *peak;
  return x + window.front() * window.back();
}

[[graph::function]] double looked_up(const std::map<std::pair<int, int>, double>& table,
                                     const std::multimap<double, double>& curve, const std::set<std::string>& names,
                                     const Tensor& x) {
  double total = table.at({1, 2}) * x.item<double>();
  for (const auto& [key, value] : curve) total += x > key ? value : 0;
  std::string initials(names.size(), ' ');
  std::size_t next = 0;
  for (const std::string& name : names) initials[next++] = name[0];
  std::swap(initials[0], initials.back());
  print(initials, names.contains("pear"));
  return total;
}

int main() {
  std::set<int> blocked{1, 3};
  for (const int start : {0, 1, 2, 3}) print(blocked_steps(blocked, tensor({start, 3, 5}), start));
  blocked = {1, 4};
  print(blocked_steps(blocked, tensor({4, 4, 3}), 3));

  const Edges edges{{0, 1}, {0, 2}, {1, 2}, {2, 3}};
  for (const double last : {1., 5.}) print(reachable(edges, tensor({0., 1., 2., last})));

  std::list<Stage> stages{{2, tensor({1., 0.})}, {3, tensor({0., 1.})}, {0.5, tensor({1., 1.})}};
  for (const double limit : {5., 100., 1.}) {
    print(through(stages, {limit}, tensor({1., 2.})));
    print(stages.front().gain, stages.back().gain);
  }

  for (const double knee : {1.25, 1.75}) {
    print(looked_up({{{1, 2}, knee}}, {{knee, 10}, {knee, 20}}, {"fig", knee < 1.5 ? "pear" : "plum"}, Tensor(1.5)));
  }
}
