// Local vectors and arrays cost nothing for each element, and their sizes and indices may be staged.
// traces: running <= 1
// nodes: running <= 100
// traces: primes_below <= 1
// traces: knapsack <= 1
// traces: doubled <= 3
// traces: diffuse <= 1
// nodes: diffuse <= 300
// traces: counted <= 1
// traces: product <= 1
// traces: crc <= 1
// traces: balanced <= 1
// traces: outline <= 1
#include <algorithm>
#include <array>
#include <cstdint>
#include <graph/graph.hpp>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] std::vector<double> running(const std::vector<double>& values) {
  std::vector<double> sums(values.size() + 1);
  for (std::size_t i = 0; i < values.size(); ++i) sums[i + 1] = sums[i] + values[i];
  return sums;
}

[[graph::function]] std::vector<int> primes_below(int limit) {
  std::vector<std::uint8_t> is_prime(limit, 1);
  std::vector<int> primes;
  primes.reserve(50);
  for (int n = 2; n < limit; ++n) {
    if (is_prime[n] == 0) continue;
    primes.push_back(n);
    for (int multiple = n * n; multiple < limit; multiple += n) is_prime[multiple] = 0;
  }
  return primes;
}

[[graph::function]] int knapsack(const std::vector<int>& weights, const std::vector<int>& values, int capacity) {
  int best[8][41] = {};
  const int count = static_cast<int>(weights.size());
  for (int i = 1; i <= count; ++i) {
    for (int room = 0; room <= capacity; ++room) {
      best[i][room] = best[i - 1][room];
      if (weights[i - 1] <= room)
        best[i][room] = std::max(best[i][room], best[i - 1][room - weights[i - 1]] + values[i - 1]);
    }
  }
  return best[count][capacity];
}

[[graph::function]] std::vector<float> doubled(std::vector<float> values) {
  for (float& each : values) each *= 2;
  values.resize(values.size() + 2, 7);
  values.pop_back();
  return values;
}

[[graph::function]] Tensor diffuse(const Tensor& rate, int cells, int steps) {
  std::vector<double> now(cells), next(cells, -1);
  now[cells / 2] = 1;
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < cells; ++i) {
      const double left = i > 0 ? now[i - 1] : 0, &right = i + 1 < cells ? now[i + 1] : now[0];
      next[i] = now[i] + rate.item<double>() * (left + right - 2 * now[i]);
    }
    std::swap(now, next);
  }
  return tensor(now);
}

struct Tally {
  std::array<int, 20> many{};
  int few[3] = {1, 2, 3};
  double mean = 0;
};

[[graph::function]] Tally counted(const Tensor& samples) {
  Tally tally, before;
  for (const Tensor& sample : samples) {
    before = tally;
    ++tally.many[sample.item<int>()];
    tally.few[sample.item<int>() % 3] *= 2;
    if (tally.many[sample.item<int>()] > 2) return before;
  }
  tally.mean = mean(astype(samples, graph::f64)).item<double>();
  return tally;
}

using Matrix = std::array<std::array<double, 3>, 3>;

[[graph::function]] Matrix product(const Matrix& a, const Matrix& b) {
  Matrix c{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 3; ++k) c[i][j] += a[i][k] * b[k][j];
    }
  }
  std::swap(c[0], c[a[0][0] > 1 ? 1 : 2]);
  return c;
}

constexpr std::array<std::uint32_t, 256> kTable = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t i = 0; i < 256; ++i) table[i] = i * 2654435761U;
  return table;
}();

[[graph::function]] std::uint32_t crc(const std::vector<std::uint8_t>& bytes) {
  std::uint32_t state = 1;
  for (const std::uint8_t byte : bytes) state = kTable[(state ^ byte) & 255] ^ (state >> 8);
  return state;
}

[[graph::function]] bool balanced(const std::vector<int>& brackets) {
  std::vector<int> open;
  for (const int each : brackets) {
    if (each > 0) {
      open.push_back(each);
    } else if (open.empty() || open.back() != -each) {
      return false;
    } else {
      open.pop_back();
    }
  }
  return open.empty();
}

struct Point {
  double x = 0.5, y = -1;
};

double sum_of(std::initializer_list<double> terms) {
  double sum = 0;
  for (const double term : terms) sum += term;
  return sum + static_cast<double>(terms.size());
}

[[graph::function]] std::pair<std::vector<Point>, double> outline(int corners) {
  std::vector<Point> points(corners);
  for (int i = 1; i < corners; i += 2) points[i] = {points[i - 1].x + i, static_cast<double>(i)};
  points.emplace_back();
  std::vector<Point> moved = std::move(points);
  const double sum = sum_of({moved.front().x, moved[corners / 2].y, static_cast<double>(points.size())});
  return {std::move(moved), sum};
}

// A library function needs these elements, so they go back to the host.
[[graph::function]] std::string spelt(int count) {
  std::vector<int> squares(count);
  for (int i = 0; i < count; ++i) squares[i] = i * i;
  squares.erase(squares.begin() + 1);
  return std::to_string(squares[1]) + "," + std::to_string(squares.back());
}

[[graph::function]] double rows(int count) {
  std::vector<std::vector<double>> table(3, std::vector<double>(count, 1));
  for (std::size_t i = 1; i < table.size(); ++i) {
    for (int j = 1; j < count; ++j) table[i][j] = table[i - 1][j] + table[i][j - 1];
  }
  return table.back().back();
}

int main() {
  for (const std::size_t count : {3, 5000, 40}) {
    const std::vector<double> sums = running(std::vector<double>(count, 0.5));
    print(sums.size(), sums.front(), sums.back());
  }
  for (const int limit : {30, 2, 1000, 0}) {
    const std::vector<int> primes = primes_below(limit);
    print(primes.size(), primes.empty() ? 0 : primes.back(), primes.capacity() >= 50);
  }
  try {
    primes_below(-1);
  } catch (const std::length_error&) {
    print("too long");
  }
  print(knapsack({5, 4, 6, 3}, {10, 40, 30, 50}, 10), knapsack({12, 7, 11, 8, 9}, {24, 13, 23, 15, 16}, 26));
  for (const std::size_t count : {1, 2, 3, 4, 5}) print(tensor(doubled(std::vector<float>(count, 1.5F))));
  print(diffuse(0.25, 5, 3), diffuse(0.1, 5, 0));
  for (const Tensor& samples : {tensor({1, 19, 1, 4}), tensor({2, 2, 2, 3})}) {
    const Tally tally = counted(samples);
    print(tally.many[1], tally.many[2], tally.many[19], tally.few[0], tally.few[1], tally.few[2], tally.mean);
  }
  Matrix matrix{{{1, 2, 3}, {4, 5, 6}, {7, 8, 10}}};
  for (int call = 0; call < 2; ++call) {
    matrix = product(matrix, matrix);
    print(matrix[0][0], matrix[1][2], matrix[2][1]);
  }
  print(crc({1, 2, 3}), crc({255, 0, 7, 9, 200}));
  print(balanced({1, 2, -2, -1}), balanced({1, -2}), balanced({-1}), balanced({3, 3, -3}));
  for (const int corners : {1, 4, 9}) {
    const auto [points, sum] = outline(corners);
    print(points.size(), points[corners - 1].x, points[corners / 2].y, points.back().y, sum);
  }
  print(spelt(4), spelt(30), rows(4), rows(25));
}
