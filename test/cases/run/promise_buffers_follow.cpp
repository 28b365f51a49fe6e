// The caller, and its host calls, find buffers and capacities where eager code leaves them.
#include <graph/graph.hpp>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
using graph::host_call, graph::print, graph::Tensor;

namespace capacity {
struct Report {
  std::vector<std::vector<int>> rows;
  std::string title;
};

[[graph::function]] std::vector<int> with_room(const Tensor& x) {
  std::vector<int> made;
  made.reserve(50);
  made.push_back(x.item<int>());
  return made;
}

[[graph::function]] std::vector<double> only_room() {
  std::vector<double> made;
  made.reserve(7);
  return made;
}

[[graph::function]] Report report(const Tensor& x) {
  Report made;
  made.rows.resize(2);
  made.rows[1].reserve(9);
  made.rows[1].push_back(x.item<int>());
  made.title.reserve(100);
  made.title += "short";
  return made;
}

[[graph::function]] int grows_in_place(Report given) {
  const int& first = given.rows[1][0];
  for (int i = 0; i < 5; ++i) given.rows[1].push_back(i);
  return first;
}

void show() {
  for (int i = 0; i < 2; ++i) {
    print(with_room(i).capacity(), with_room(i)[0], only_room().capacity());
    Report made = report(i);
    print(made.rows[0].capacity(), made.rows[1].capacity(), made.title.capacity() >= 100, made.title);
    print(grows_in_place(std::move(made)));
  }
}
}  // namespace capacity

namespace result_takes_buffer {
struct Store {
  std::vector<Tensor> left{1, 2}, right{3, 4};
  std::map<int, double> table{{1, 0.5}};

  [[graph::function]] std::vector<Tensor> take(const Tensor& from_left) {
    if (from_left) return std::move(left);
    return std::move(right);
  }
  [[graph::function]] std::pair<int, std::map<int, double>> take_table() {
    table.at(1) *= 3;
    return {1, std::move(table)};
  }
};

[[graph::function]] std::vector<double> doubled(std::vector<double> values) {
  for (double& each : values) each *= 2;
  return values;
}

void show() {
  for (const bool from_left : {true, false}) {
    Store store;
    const Tensor* kept = from_left ? store.left.data() : store.right.data();
    const std::vector<Tensor> taken = store.take(from_left);
    print(kept == taken.data(), taken[1], store.left.size(), store.right.size());

    const double* entry = &store.table.at(1);
    const auto [count, table] = store.take_table();
    print(entry == &table.at(1), table.at(1), store.table.size());

    std::vector<double> values{1, 2};
    const double* first = values.data();
    values = doubled(std::move(values));
    print(first == values.data(), values[1]);
  }
}
}  // namespace result_takes_buffer

namespace nested_swaps {
using Grid = std::vector<std::vector<double>>;

[[graph::function]] void step(Grid& grid, Grid& next, const Tensor& turns) {
  for (Tensor i = 0; i < turns; i += 1) {
    std::swap(grid[0], grid[1]);
    grid[0][0] += 10;
    std::swap(grid, next);
  }
}

void show() {
  for (int turns = 0; turns < 4; ++turns) {
    Grid grid{{1}, {2}}, next{{3}, {4}};
    const std::vector<double>* row = grid.data();
    const double *one = grid[0].data(), *four = next[1].data();
    step(grid, next, turns);
    print(*one, *four, (*row)[0], grid[0][0], grid[1][0], next[0][0], next[1][0], row == grid.data());
  }
}
}  // namespace nested_swaps

namespace host_sees_them {
std::vector<double> now{1}, next{2}, queue;
const double* watched = nullptr;

[[graph::function]] void turn(const Tensor& turns) {
  for (Tensor i = 0; i < turns; i += 1) {
    std::swap(now, next);
    now[0] += 10;
    host_call([] { print(*watched, watched == now.data()); });
  }
}

[[graph::function]] double drain(const Tensor& fails) {
  const std::vector<double> mine = std::move(queue);
  host_call([] { print(queue.size()); });
  if (fails) host_call([] { throw std::runtime_error("from the host"); });
  return mine[1];
}

void show() {
  watched = now.data();
  turn(3);
  print(*watched, now[0], next[0]);
  for (const bool fails : {false, true}) {
    queue = {5, 6};
    try {
      print(drain(fails));
    } catch (const std::runtime_error& error) {
      print(error.what());
    }
    print(queue.size());
  }
}
}  // namespace host_sees_them

int main() {
  capacity::show();
  result_takes_buffer::show();
  nested_swaps::show();
  host_sees_them::show();
}
