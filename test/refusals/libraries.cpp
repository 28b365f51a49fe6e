// Library functions that the table does not list, and those that would run the program's code unconverted.
#include <algorithm>
#include <functional>
#include <graph/graph.hpp>
#include <locale>
#include <map>
#include <vector>
using graph::Tensor;

enum class Level { low, high };
bool descending = false;
bool operator<(Level a, Level b) { return descending != (static_cast<int>(a) < static_cast<int>(b)); }

int total = 0;
void add(int& to, int amount) { to += amount; }
struct Counter {
  void operator()() { ++calls; }
  int calls = 0;
} counter;
void add_by_invoke() { std::invoke(add, total, 1); }
void count_by_invoke() { std::invoke(counter); }

[[graph::function]] void unlisted() {
  std::locale();             // refused: graph-opaque-call
  graph::detail::Printer();  // refused: graph-opaque-call
}

[[graph::function]] void hidden() {
  add_by_invoke();    // refused: graph-hidden-side-effect
  count_by_invoke();  // refused: graph-hidden-side-effect
}

[[graph::function]] int by_own_order(const std::map<Level, int>& counts) {
  return counts.at(Level::low);  // refused: graph-unsupported
  // says: this library function would run 'operator<' only while the graph is built
}
