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
// traces: bezout <= 1
// traces: crossed <= 1
// traces: by_pointers <= 1
// traces: selected <= 1
// traces: walk_to <= 1
// traces: height <= 3
// traces: search <= 3
#include <algorithm>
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

// The references are bound to the caller's numbers, to locals of the calling frame, and to one another.
[[graph::function]] long bezout(const long& a, const long& b, long& x, long& y) {
  if (a == 0) return x = 0, y = 1, b;
  long inner_x, inner_y;
  const long common = bezout(b % a, a, inner_x, inner_y);
  x = inner_y - b / a * inner_x;
  y = inner_x;
  return common;
}

[[graph::function]] void crossed(int depth, int& one, int& other) {
  one = one * 2 + other;
  if (depth == 0) return;
  int local = depth;
  depth % 3 == 0 ? crossed(depth - 1, local, one) : crossed(depth - 1, other, one);
  other += local;
  if (depth == 5) throw std::domain_error("five");
}

[[graph::function]] int by_pointers(int a, int b, int* x, int* y) {
  if (b == 0) return *x = 1, *y = 0, a;
  int inner = 0;
  const int common = by_pointers(b, a % b, &inner, x);
  *y = inner - a / b * *x;
  return common;
}

[[graph::function]] int selected(const std::vector<int>& values, std::size_t rank) {
  std::vector<int> lower, higher;
  for (std::size_t i = 1; i < values.size(); ++i)
    values[i] < values[0] ? lower.push_back(values[i]) : higher.push_back(values[i]);
  if (rank == lower.size()) return values[0];
  return rank < lower.size() ? selected(lower, rank) : selected(higher, rank - lower.size() - 1);
}

struct Cell {
  int row, column;
};
[[graph::function]] int walk_to(const Cell& from, const Cell& goal) {
  if (from.row > goal.row || from.column > goal.column) return from.row - goal.row;
  return walk_to({from.row + 1, from.column}, goal) + walk_to({from.row, from.column + 1}, goal) + from.column;
}

// A copy would not show what is written through the other name, nor that two references are the same.
[[graph::function]] int aliased(const Cell& seen, Cell& written, int depth) {
  ++written.row;
  return depth == 0 ? 0 : aliased({depth, 0}, written, depth - 1) + seen.row;
}
[[graph::function]] int same_count(const int& a, const int& b, int depth) {
  const int local = depth;
  return depth == 0
             ? 0
             : (&a == &b ? 1 : 0) + (depth % 2 == 0 ? same_count(b, b, depth - 1) : same_count(a, local, depth - 1));
}

// Each call has a table of its own, though the function only reads it.
[[graph::function]] int corners(std::vector<std::vector<int>> table, int depth) {
  return depth == 0 ? 0 : corners({{table[0][0] + depth}}, depth - 1) + table[0][0];
}

struct Tree {
  int key;
  Tree *left, *right;
};
[[graph::function]] int height(const Tree* tree) {
  return tree ? 1 + std::max(height(tree->left), height(tree->right)) : 0;
}
[[graph::function]] Tree* search(Tree* tree, int key) {
  if (tree == nullptr || tree->key == key) return tree;
  return search(key < tree->key ? tree->left : tree->right, key);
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

  std::array<Tree, 8> trees{};
  for (int n = 1; n < 8; ++n) {
    long x = 0, y = 0;
    const long common = bezout(n * n * 21, 34 * n + 13, x, y);
    int u = 0, v = 0, one = n, other = 1;
    const int again = by_pointers(n * n * 21, 34 * n + 13, &u, &v);
    try {
      crossed(n, one, other);
    } catch (const std::domain_error& error) {
      print(error.what());
    }
    print(common, x, y, again, u, v, one, other);

    std::vector<int> values;
    for (int i = 0; i < n * 3; ++i) values.push_back((i * 37 + n) % 23);
    Cell cell{n, 0};
    print(selected(values, n), walk_to({0, 0}, {n / 2, 3}), aliased(cell, cell, n % 4), same_count(n, one, n % 5));
    print(corners({{n, 2}}, n));

    trees[n].key = n * 5 % 8;
    Tree** link = &trees[0].right;
    while (*link != nullptr) link = trees[n].key < (*link)->key ? &(*link)->left : &(*link)->right;
    *link = &trees[n];
    const Tree* found = search(trees.data(), n);
    print(height(trees.data()), found != nullptr ? found - trees.data() : -1);
  }
}
