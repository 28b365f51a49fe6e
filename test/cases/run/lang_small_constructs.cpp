// Interfaces, shared pointers, attributes on labels, a result that a destructor writes, algorithms that assign,
// moves, and a check that the host knows to fail.
// traces: Buffers::shuffle <= 1
#include <algorithm>
#include <array>
#include <graph/graph.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

struct Map {
  virtual ~Map() = default;
  virtual Tensor of(const Tensor& x) const = 0;
};

struct Times : Map {
  explicit Times(double by) : factor(by) {}
  Tensor of(const Tensor& x) const override { return x * factor; }
  double factor;
};

struct Negation : Map {
  Tensor of(const Tensor& x) const override { return -x; }
};

Tensor through(const Map& map, const Tensor& x) { return map.of(x); }

[[graph::function]] Tensor chained(const std::vector<std::shared_ptr<Map>>& maps, Tensor x) {
  for (auto map : maps) {
    x = map->of(x);
    if (const auto* times = dynamic_cast<const Times*>(map.get())) x += times->factor;
  }
  const Times local(x.item<double>());
  return through(local, x) + through(Negation(), x);
}

struct Bump {
  Tensor& target;
  ~Bump() { target += 1; }
};

[[graph::function]] Tensor bumped(const Tensor& x) {
  Tensor result = x * 2;
  const Bump bump{result};
  switch (x.item<int>()) {
    [[likely]] case 2:
      return result;
    [[unlikely]] default:
      result *= 10;
  }
  return result;
}

struct Buffers {
  std::vector<double> values{1, 2, 3};
  std::array<Tensor, 3> copies{0.0, 0.0, 0.0};

  [[graph::function]] void shuffle(const Tensor& x) {
    if (x > 0) std::reverse(values.begin(), values.end());
    std::copy(values.begin(), values.end(), copies.begin());
    if (x > 1) std::fill(values.begin(), values.end(), x.item<int>());
  }
};

void keep(std::vector<std::vector<Tensor>>& rows, std::vector<Tensor>&& row) { rows.push_back(std::move(row)); }

[[graph::function]] Tensor last_row(const Tensor& x) {
  std::vector<std::vector<Tensor>> rows;
  std::vector<Tensor> row;
  for (int i = 0; i < 3; ++i) {
    row.push_back(x + i);
    keep(rows, std::move(row));
  }
  return stack(rows.back());
}

[[graph::function]] Tensor checked_sum(const Tensor& a, const Tensor& b, int& calls) {
  ++calls;
  graph::check(a.shape(0) == b.shape(0), "sizes");
  return a + b;
}

int main() {
  print(last_row(1));
  int calls = 0;
  try {
    checked_sum(tensor({1, 2}), tensor({1, 2, 3}), calls);
  } catch (const graph::Error& error) {
    print(calls, std::string(error.what()).find("sizes") != std::string::npos);
  }
  print(chained({std::make_shared<Times>(2), std::make_shared<Negation>()}, 1.0));
  print(chained({std::make_shared<Times>(3), std::make_shared<Negation>()}, 2.0));
  print(bumped(2), bumped(3));
  Buffers buffers;
  for (int x : {0, 1, 5}) {
    buffers.shuffle(x);
    print(tensor(buffers.values), buffers.copies[0]);
  }
}
