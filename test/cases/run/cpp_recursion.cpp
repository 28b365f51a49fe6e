// A recursion that numbers end is a loop of the graph, so it takes no trace for each depth.
// traces: divisor <= 1
// traces: paths <= 1
// traces: ackermann <= 1
// traces: quick_sort <= 1
// traces: total <= 1
// traces: is_even <= 1
// traces: towers <= 1
// traces: ways <= 1
// traces: fibonacci_pair <= 1
// traces: merge_sorted <= 3
// traces: Queens::place <= 1
// traces: descend <= 1
// traces: shrink <= 1
// traces: depth_of <= 1
// nodes: depth_of <= 100
#include <array>
#include <graph/graph.hpp>
#include <stdexcept>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] int divisor(int a, int b) { return b == 0 ? a : divisor(b, a % b); }

[[graph::function]] long paths(int across, int down) {
  if (across == 0 || down == 0) return 1;
  const long first = paths(across - 1, down);
  return first + paths(across, down - 1);
}

[[graph::function]] int ackermann(int m, int n) {
  if (m == 0) return n + 1;
  return ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

[[graph::function]] void quick_sort(std::vector<int>& values, int low, int high) {
  if (low >= high) return;
  int split = low;
  for (int i = low; i < high; ++i) {
    if (values[i] < values[high]) std::swap(values[i], values[split++]);
  }
  std::swap(values[split], values[high]);
  quick_sort(values, low, split - 1);
  quick_sort(values, split + 1, high);
}

// The pointer moves from call to call.
[[graph::function]] double total(const double* first, int count) {
  if (count == 1) return *first;
  return total(first, count / 2) + total(first + count / 2, count - count / 2);
}

bool is_odd(unsigned n);
[[graph::function]] bool is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
bool is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

// A frame reads the count both before and after its calls have changed it.
[[graph::function]] void towers(int discs, int from, int to, int& moves) {
  if (discs == 0) return;
  const int before = moves;
  towers(discs - 1, from, 3 - from - to, moves);
  print("disc", discs, "to", to, "after", moves++ - before);
  towers(discs - 1, 3 - from - to, to, moves);
}

// The reference is bound to a temporary of the calling frame, and is read again after the call.
[[graph::function]] int ways(const int& amount, const int& largest) {
  if (amount == 0) return 1;
  int count = 0;
  for (int coin = 1; coin <= largest; ++coin) {
    if (coin <= amount) count += ways(amount - coin, coin) + ways(0, largest) - 1;
  }
  return count;
}

[[graph::function]] std::pair<long, long> fibonacci_pair(int n) {
  if (n == 0) return {0, 1};
  const auto [a, b] = fibonacci_pair(n / 2);
  const long even = a * (2 * b - a), odd = a * a + b * b;
  return n % 2 == 0 ? std::pair(even, odd) : std::pair(odd, even + odd);
}

[[graph::function]] std::vector<int> merge_sorted(std::vector<int> values) {
  if (values.size() < 2) return values;
  const auto middle = values.begin() + static_cast<long>(values.size() / 2);
  const std::vector<int> left = merge_sorted(std::vector<int>(values.begin(), middle));
  const std::vector<int> right = merge_sorted(std::vector<int>(middle, values.end()));
  std::size_t i = 0, j = 0;
  for (int& each : values)
    each = j == right.size() || (i < left.size() && left[i] <= right[j]) ? left[i++] : right[j++];
  return values;
}

struct Queens {
  [[graph::function]] void place(int row) {
    if (row == size) {
      ++solutions;
      return;
    }
    for (int column = 0; column < size; ++column) {
      bool is_safe = true;
      for (int other = 0; other < row && is_safe; ++other)
        is_safe = columns[other] != column && std::abs(columns[other] - column) != row - other;
      if (!is_safe) continue;
      columns[row] = column;
      place(row + 1);
    }
  }

  int size = 0, solutions = 0;
  std::array<int, 12> columns{};
};

[[graph::function]] int descend(int n, int& visits) {
  ++visits;
  if (n == 13) throw std::domain_error("unlucky");
  return n == 0 ? 0 : 1 + descend(n - 1, visits);
}

[[graph::function]] void shrink(Tensor& x, int times) {
  if (times == 0) return;
  const Tensor before = x;
  x = x * 0.5;
  shrink(x, times - 1);
  x += before;
}

[[graph::function]] Tensor slope(const Tensor& at, int times) {
  return graph::grad(
      [&](Tensor x) {
        shrink(x, times);
        return sum(x * x);
      },
      at);
}

[[graph::function]] int depth_of(int n) { return n == 0 ? 0 : depth_of(n - 1) + 1; }

// These need the host: for a shape, for a pointer, and for the destructors of the frames that wait.
[[graph::function]] int sized(int n) { return n == 0 ? 0 : static_cast<int>(graph::zeros({n}).size()) + sized(n - 1); }

struct Link {
  int value;
  const Link* next;
};
[[graph::function]] int leading(const Link* link, int count) {
  return count == 0 ? 0 : link->value + leading(link->next, count - 1);
}

struct Farewell {
  ~Farewell() { print("leaves", level); }
  int level;
};
[[graph::function]] void nested(int level) {
  const Farewell farewell{level};
  if (level == 1) throw std::range_error("bottom");
  if (level > 0) nested(level - 1);
}

int main() {
  for (int n = 1; n < 7; ++n) {
    print(divisor(84 * n, 18 + n), paths(n, 7 - n), ackermann(n % 3, n), is_even(n * 5), ways(n * 2, n));
    std::vector<int> values;
    for (int i = 0; i < n * 3; ++i) values.push_back((i * 37 + n) % 23);
    print(tensor(merge_sorted(values)));
    quick_sort(values, 0, n * 3 - 1);
    const std::vector<double> reals(values.begin(), values.end());
    print(tensor(values), total(reals.data(), n * 3), fibonacci_pair(n * 9).first);
    Queens queens{n + 1};
    queens.place(0);
    Tensor x = tensor({8.0, -16.0});
    shrink(x, n);
    print(queens.solutions, x, slope(tensor({1.0, 2.0}), n));
  }
  for (const int discs : {3, 1}) {
    int moves = 10;
    towers(discs, 0, 2, moves);
    print(moves);
  }
  for (const int n : {5, 20}) {
    int visits = 0;
    try {
      print(descend(n, visits));
    } catch (const std::domain_error& error) {
      print(error.what(), visits);
    }
  }
  print(depth_of(3), depth_of(20'000));

  const Link last{3, nullptr}, first{4, &last};
  print(sized(3), sized(4), leading(&first, 2), leading(&first, 1), leading(nullptr, 0));
  for (const int level : {0, 3}) {
    try {
      nested(level);
    } catch (const std::range_error& error) {
      print(error.what());
    }
  }
}
