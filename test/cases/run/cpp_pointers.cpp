// Pointers and iterators move within arrays under staged control, and those from outside may overlap.
// traces: dot <= 1
// nodes: dot <= 60
// traces: shift <= 1
// traces: Filter::run <= 1
// traces: bisect <= 1
// traces: compact <= 1
// traces: reversed_sum <= 1
// traces: halves <= 1
// traces: between <= 2
// traces: Grid::at <= 1
// traces: find_in <= 3
// traces: last_even <= 3
// traces: classify <= 3
// traces: add_along <= 4
// traces: has_cycle <= 3
// traces: Box::width <= 3
// traces: tally <= 1
#include <array>
#include <graph/graph.hpp>
#include <iterator>
#include <span>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] double dot(const double* a, const double* b, int count) {
  double sum = 0;
  while (count-- > 0) sum += *a++ * *b++;
  return sum;
}

[[graph::function]] void shift(int* to, const int* from, int count) {
  for (int i = 0; i < count; ++i) to[i] = from[i] + 1;
  to[0] *= 2;
}

// The output may be the members themselves.
struct Filter {
  float gain = 2, last = 0;

  [[graph::function]] void run(const float* in, float* out, int count) {
    for (int i = 0; i < count; ++i) {
      last = gain * in[i] + last / 2;
      out[i] = last + 1;
    }
  }
};

const double* lower(const double* first, const double* last, double value) {
  while (first != last) {
    const double* middle = first + (last - first) / 2;
    if (*middle < value) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

const double kKnots[] = {0, 0.5, 1, 2, 4, 8};

[[graph::function]] double bisect(const Tensor& x) {
  const double* found = lower(kKnots, &kKnots[6], x.item<double>());
  return found == std::end(kKnots) ? -1 : *found + 100.0 * static_cast<double>(found - kKnots);
}

[[graph::function]] long compact(std::vector<int>& values, const Tensor& limit) {
  auto kept = values.begin();
  for (auto each = values.cbegin(); each < values.cend(); std::advance(each, 1)) {
    if (*each < limit.item<int>()) *kept++ = *each;
  }
  return std::distance(values.begin(), kept);
}

struct Pair {
  int count;
  double value;
};

[[graph::function]] double reversed_sum(const std::vector<Pair>& pairs, const std::array<int, 3>& digits) {
  double sum = 0;
  for (auto each = pairs.rbegin(); each != pairs.rend(); ++each) sum = 2 * sum + each->count * (*each).value;
  for (auto each = digits.rbegin(); each != digits.rend(); each++) sum = 10 * sum + each[0];
  return sum + std::prev(pairs.end())->value;
}

[[graph::function]] double halves(std::span<const double> values, const Tensor& goal) {
  while (values.size() > 1) {
    const std::size_t half = values.size() / 2;
    values = values[half] <= goal.item<double>() ? values.subspan(half) : values.first(half);
  }
  return values.front();
}

[[graph::function]] double between(const double* first, const double* last) {
  double sum = 0;
  for (const double* p = first; p != last; ++p) sum += *p;
  return last > first ? sum + last[-1] : 0;
}

struct Vec3 {
  double x, y, z;

  double& operator[](int i) { return (&x)[i]; }
};

double& either(std::vector<double>& values, int i, double& spare) {
  if (i < 0 || i >= static_cast<int>(values.size())) return spare;
  return values[i];
}

[[graph::function]] double members(Vec3& outside, std::vector<double>& values, const Tensor& which) {
  Vec3 own{1, 2, 3};
  own[which.item<int>() % 3] += 10;
  for (int i = 0; i < 3; ++i) outside[i] += own[i];
  double spare = 0;
  either(values, which.item<int>() * 1000000 - 1000000, spare) += 5;
  return spare;
}

[[graph::function]] Tensor tensors(const Tensor* first, int count, std::span<const Tensor> more) {
  Tensor sum = first[0];
  for (const Tensor* p = first + 1; p < first + count; ++p) sum += *p;
  for (const Tensor& each : more) sum *= each;
  return sum + more[more.size() - 1];
}

[[graph::function]] int letters(const char* text, char* copy) {
  int count = 0;
  for (; *text != '\0'; ++text) {
    if (text[0] != text[1]) copy[count++] = *text;
  }
  copy[count] = '\0';
  return count;
}

[[graph::function]] double* largest(std::vector<double>& values) {
  double* best = values.data();
  for (double* p = best; p != values.data() + values.size(); ++p) best = *p > *best ? p : best;
  return best;
}

struct Grid {
  [[graph::function]] double& at(int row, int column) { return cells[row * 3 + column]; }
  std::vector<double> cells;
};

[[graph::function]] const int* find_in(const int* sorted, int count, int key) {
  for (int low = 0, high = count; low < high;) {
    const int middle = (low + high) / 2;
    if (sorted[middle] == key) return sorted + middle;
    sorted[middle] < key ? low = middle + 1 : high = middle;
  }
  return nullptr;
}

[[graph::function]] long last_even(const std::vector<int>& values, std::size_t count) {
  const int* found = nullptr;
  for (std::size_t i = 0; i < count; ++i) {
    if (values[i] % 2 == 0) found = &values[i];
    if (found && *found + values[i] == 15) found = nullptr;
  }
  return found == nullptr ? -1 : *found * 100 + (found - values.data());
}

// Each pointer is followed only by the runs that get to it.
[[graph::function]] void classify(int x, int* evens, int* thirds, int* fifths) {
  if (x % 2 == 0) ++*evens;
  if (x % 3 == 0) ++*thirds;
  if (x % 5 == 0) *fifths += *evens;
}

struct Node {
  int value;
  Node* next;
};

// The total may be a node's own number.
[[graph::function]] void add_along(Node* first, int& total) {
  for (Node* node = first; node; node = node->next) {
    const Node before = *node;
    node->value += total;
    total += before.next != nullptr ? before.next->value : 1;
  }
}

[[graph::function]] bool has_cycle(const Node& first) {
  const Node *slow = &first, *fast = &first;
  while (fast != nullptr && fast->next != nullptr) {
    slow = slow->next;
    fast = fast->next->next;
    if (slow == fast) return true;
  }
  return false;
}

struct Box {
  struct Side {
    double low, high;
  };
  Side& side(int axis) {
    if (axis == 2) return z;
    return axis == 0 ? x : y;
  }
  [[graph::function]] double width(int axis, int other) {
    Box copy = *this;
    side(axis).high += 1;
    const Side& chosen = copy.side(other);
    return side(axis).high - chosen.low + (&chosen == &copy.y ? 100 : 0);
  }

  Side x, y, z;
};

// These arrays have no bound where they are used.
extern int tallies[];
extern const int kPairs[][2];
template <class T>
struct Steps {
  static const T kSizes[];
};
template <class T>
const T Steps<T>::kSizes[] = {0.5, 2, 8};

[[graph::function]] double tally(int n) {
  tallies[n % 3] += kPairs[n % 2][1];
  return *tallies * Steps<double>::kSizes[n % 3] + Steps<double>::kSizes[0];
}

int tallies[3];
const int kPairs[2][2] = {{1, 2}, {3, 4}};

int main() {
  std::vector<double> a{1, 2, 3, 4, 5}, b{0.5, 0.25, 2, 1, -1};
  print(dot(a.data(), b.data(), 5), dot(b.data(), a.data() + 2, 3), dot(a.data(), b.data(), 0));

  int numbers[8] = {1, 2, 3, 4, 5, 6, 7, 8}, others[3] = {};
  shift(others, numbers, 3);
  shift(numbers + 1, numbers, 4);
  shift(numbers + 2, numbers + 4, 4);
  print(others[0], others[2], numbers[1], numbers[2], numbers[4], numbers[5]);

  Filter filter;
  const float in[3] = {1, 2, 3};
  float out[3] = {};
  filter.run(in, out, 3);
  filter.run(in + 1, &filter.gain, 1);
  filter.run(in, &filter.last, 1);
  print(out[2], filter.gain, filter.last);

  for (const double x : {-1.0, 0.7, 4.0, 9.0}) print(bisect(x));
  for (const int limit : {4, 0, 9}) {
    std::vector<int> values{5, 1, 7, 3, 2};
    const long kept = compact(values, limit);
    print(kept, tensor(values));
  }
  print(reversed_sum({{1, 0.5}, {2, 3}}, {1, 2, 3}), reversed_sum({{4, 0.25}}, {7, 8, 9}));
  for (const double goal : {0.0, 3.5, 9.0}) print(halves(a, goal), halves(std::span(a).first(2), goal));
  for (const int count : {3, 0, 5, 2}) print(between(a.data(), a.data() + count));

  Vec3 outside{};
  for (const int which : {1, 2, 0}) {
    const double spare = members(outside, b, which);
    print(spare, outside.x, outside.y, outside.z, b[0]);
  }

  const Tensor parts[4] = {tensor({1, 2}), tensor({3, 4}), tensor({5, 6}), tensor({7, 8})};
  print(tensors(parts, 2, std::span(parts).last(1)), tensors(parts + 1, 3, std::span(parts).first(2)));
  char copy[16] = {};
  for (const char* text : {"balloon", "aaa"}) {
    const int count = letters(text, copy);
    print(count, copy);
  }
  print(largest(a) - a.data(), largest(b) - b.data());

  Grid grid{std::vector<double>(9)};
  const std::vector<int> sorted{1, 4, 5, 8, 10, 11, 12, 15, 17};
  int evens = 0, thirds = 0, fifths = 0;
  Box box{{0, 1}, {2, 4}, {5, 8}};
  for (int n = 0; n < 9; ++n) {
    grid.at(n % 3, n / 3) = n;
    const int* found = find_in(sorted.data(), n + 1, n + 2);
    classify(n + 4, &evens, &thirds, &fifths);
    print(found != nullptr ? found - sorted.data() : -1, last_even(sorted, n), fifths, box.width(n % 3, n / 3));

    std::vector<Node> nodes(n + 1);
    for (int i = 0; i <= n; ++i) nodes[i] = {i * i, i < n ? &nodes[i + 1] : nullptr};
    int total = 1;
    add_along(n == 4 ? nullptr : nodes.data(), n == 7 ? nodes[2].value : total);
    if (n % 2 == 1) nodes.back().next = &nodes[n / 2];
    print(total, nodes[n / 2].value, nodes.back().value, has_cycle(nodes.front()));
  }
  print(tensor(grid.cells), evens, thirds);

  for (int n = 0; n < 4; ++n) {
    tallies[0] += 10;
    const double weighed = tally(n);
    print(weighed, tallies[n % 3]);
  }
}
