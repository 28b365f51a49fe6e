// Operands are evaluated in the order that this compiler gives them eagerly. GCC and Clang differ, so each function is
// compared with its own eager run.
#include <algorithm>
#include <array>
#include <graph/graph.hpp>
#include <tuple>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

int shared = 0;

[[graph::function]] int bump() { return shared += 3; }
int next(int& n) { return ++n; }
double draw(graph::Generator& g) { return uniform(g, {}).item<double>(); }

struct Sum {
  int total = 0;
  Sum() = default;
  Sum(int a, int b) : total(10 * a + b) {}
  Sum& add(int a, int b) {
    total = total * 7 + 10 * a + b;
    return *this;
  }
  Sum& operator<<(int n) { return add(n, 0); }
  Sum& operator+=(int n) { return add(0, n); }
  int operator-(int n) const { return total * 3 - n; }
  int operator[](int n) const { return total * 5 - n; }
  int operator()(int a, int b) const { return total + 10 * a + b; }
};

struct Logged {
  int value;
  int& log;
  Logged(int a, int b, int& into) : value(10 * a + b), log(into) {}
  ~Logged() { log = value; }
};

Sum& stamped(Sum& sum, int& n) { return sum.add(next(n), 0); }
int tens(int a, int b) { return 10 * a + b; }

using Results = std::vector<double>;

[[graph::function]] Results built_in(graph::Generator& g, int n) {
  Results r;
  r.push_back(uniform(g, {}).item<double>() - uniform(g, {}).item<double>());
  r.push_back(draw(g) / draw(g));
  r.push_back(next(n) - 2 * next(n));
  r.push_back(next(n) < next(n));
  r.push_back(-next(n) + next(n));
  r.push_back(n + next(n));
  r.push_back(n * next(n));
  r.push_back(n - next(n));
  r.push_back(n < next(n));
  r.push_back(next(n) - n);
  r.push_back(shared + bump());
  r.push_back(shared - bump());
  r.push_back(n << (next(n) & 3));
  r.push_back(n += next(n));
  return r;
}

[[graph::function]] Results calls(graph::Generator& g, int n) {
  Results r;
  Sum sum;
  r.push_back(tens(next(n), next(n)));
  r.push_back(stamped(sum, n).add(next(n), next(n)).total);
  r.push_back((Sum() << next(n) << next(n)).total);
  r.push_back((stamped(sum, n) += next(n)).total);
  sum = Sum();
  r.push_back(stamped(sum, n) - next(n));
  r.push_back(stamped(sum, n)[next(n)]);
  r.push_back(stamped(sum, n)(next(n), next(n)));
  r.push_back(Sum(next(n), next(n)).total);
  r.push_back(Sum{next(n), next(n)}.total);
  r.push_back((uniform(g, {}) - uniform(g, {})).item<double>());
  int log = 0;
  {
    const Logged logged{next(n), next(n), log};
  }
  r.push_back(log);
  return r;
}

[[graph::function]] Results library(int n) {
  Results r;
  r.push_back(std::make_pair(next(n), next(n)).first);
  r.push_back(std::get<0>(std::make_tuple(next(n), next(n), next(n))));
  r.push_back(std::pair<int, int>(next(n), next(n)).first);
  r.push_back(std::pair<int, int>{next(n), next(n)}.first);
  r.push_back(std::max(2 * next(n), next(n)));
  int i = 0;
  const int grid[3][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  r.push_back(grid[next(i)][next(i)]);
  std::vector<std::vector<int>> rows(3);
  i = 0;
  rows[next(i)].push_back(next(i));
  r.push_back(static_cast<double>(rows[1].size()));
  std::array<int, 4> cells{};
  i = 0;
  cells[next(i)] = next(i);
  r.push_back(cells[1] * 10 + cells[2]);
  int plain[4] = {};
  i = 0;
  plain[i] = next(i);
  r.push_back(plain[0] * 10 + plain[1]);
  return r;
}

struct Counts {
  int& n;
  ~Counts() { ++n; }
};

// Whether a destructor still reaches the result depends on where the compiler keeps the local that is returned.
template <class Box>
Box counted(bool early) {
  if (early) return Box();
  Box box{};
  const Counts counts{box[0]};
  return box;
}

template <class Box>
[[graph::function]] Box always_counted() {
  Box box{};
  const Counts counts{box[0]};
  return box;
}

[[graph::function]] Results results_in_place() {
  using Small = std::array<int, 1>;
  using Large = std::array<int, 8>;
  Results r;
  r.push_back(always_counted<Small>()[0]);
  r.push_back(always_counted<Large>()[0]);
  r.push_back(counted<Small>(false)[0]);
  r.push_back(counted<Large>(false)[0]);
  return r;
}

template <class F>
void compare(const char* name, const F& run) {
  std::array<Results, 2> results;
  for (const bool eagerly : {false, true}) {
    graph::run_eagerly(eagerly);
    graph::Generator g(1);
    shared = 1;
    results[eagerly] = run(g);
  }
  print(name, results[0].size());
  for (std::size_t i = 0; i < results[0].size(); ++i) {
    if (results[0][i] != results[1][i]) print("item", i, "is", results[0][i], "and eagerly", results[1][i]);
  }
}

int main() {
  compare("built-in", [](graph::Generator& g) { return built_in(g, 1); });
  compare("calls", [](graph::Generator& g) { return calls(g, 1); });
  compare("library", [](graph::Generator&) { return library(1); });
  compare("results", [](graph::Generator&) { return results_in_place(); });
}
