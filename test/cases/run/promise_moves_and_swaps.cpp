// Containers move and swap as they do eagerly, and local text changes freely.
#include <graph/graph.hpp>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

// A local string may be written by index, as the docs say that local strings change freely.
namespace local_string_element_write {
[[graph::function]] std::string backwards(const std::string& text) {
  std::string result(text.size(), ' ');
  for (std::size_t i = 0; i < text.size(); ++i) result[i] = text[text.size() - 1 - i];
  return result;
}

void show() { std::cout << backwards("abc") << '\n'; }
}  // namespace local_string_element_write

// A reference to an element follows the buffer through a swap.
namespace reference_follows_swap {
[[graph::function]] Tensor f(const Tensor& x) {
  std::vector<Tensor> a{x}, b{x * 10};
  Tensor& r = a[0];
  std::swap(a, b);
  return r;
}

void show() { print(f(1)); }
}  // namespace reference_follows_swap

// A caller's vector that is moved from is empty afterwards.
namespace moved_from_callers_vector {
[[graph::function]] Tensor take_all(std::vector<Tensor>& queue) {
  std::vector<Tensor> mine = std::move(queue);
  return stack(mine);
}

void show() {
  std::vector<Tensor> q{tensor({1}), tensor({2})};
  print(take_all(q));
  print(q.size());
}
}  // namespace moved_from_callers_vector

namespace siblings {
std::vector<int> with_room(int first) {
  std::vector<int> made;
  made.reserve(8);
  made.push_back(first);
  return made;
}

struct Queue {
  explicit Queue(std::vector<int> given) : items(std::move(given)) {}
  std::vector<int> items;
};

[[graph::function]] void buffers_are_handed_on(const Tensor& x) {
  const int n = x.item<int>();
  std::vector<int> a = with_room(n), b{1, 2, n};
  int& first = a[0];
  const auto last = b.begin() + 2;
  a.swap(b);
  std::vector<std::vector<int>> nested;
  nested.push_back(std::move(b));
  Queue queue(std::exchange(nested[0], {}));
  std::optional<std::vector<int>> kept = std::move(queue.items);
  kept->push_back(5);
  std::pair both(std::move(*kept), n);
  first += 10;
  b = std::move(a);
  b[2] *= 2;
  print(both.first[0], both.first[1], *last, a.size(), nested[0].size(), queue.items.size(), kept->size());

  std::map<int, int> left, right;
  int& entry = left[1];
  left.swap(right);
  entry = n;
  print(right.at(1), left.size());
}

[[graph::function]] Tensor in_counted_loop(const Tensor& x) {
  std::vector<Tensor> a{x}, b{x * 10}, spare{x};
  const Tensor& element = a[0];
  for (int i = 0; i < 3; ++i) std::swap(a, b);
  for (int i = 0; i < 2; ++i) {
    const std::vector<Tensor> taken = std::move(spare);
    print(taken.size());
  }
  return element + a[0];
}

struct State {
  std::vector<Tensor> values;
  Tensor steps;
};
State advanced(State state) {
  state.values[0] /= 2;
  state.steps += 1;
  return state;
}

// traces: Solver::settle <= 1
struct Solver {
  [[graph::function]] Tensor settle() {
    const Tensor& before = state.values[0];
    std::swap(state.values, spare);
    print(before);
    while (state.values[0] > 1) state = advanced(std::move(state));
    return state.steps;
  }
  State state{{tensor({8.})}, tensor({0})};
  std::vector<Tensor> spare{tensor({32.})};
};

[[graph::function]] Tensor takes(Tensor& given, std::string& name) {
  const std::string mine = std::move(name);
  const Tensor taken = std::move(given);
  return taken + mine.size();
}

[[graph::function]] Tensor uses_after_move(Tensor x, const Tensor& moves) {
  Tensor other = x;
  if (moves) other = std::move(x);
  return x + other;
}

[[graph::function]] std::string shouted(std::string text) {
  for (char& each : text) each -= 'a' - 'A';
  std::swap(text.front(), text.back());
  *text.begin() = '!';
  return text;
}

template <class Call>
void or_error(Call call) {
  try {
    print(call());
  } catch (const graph::Error&) {
    print("error");
  }
}

void show() {
  buffers_are_handed_on(3);
  buffers_are_handed_on(4);
  print(in_counted_loop(1));
  Solver solver;
  print(solver.settle());
  print(solver.settle(), solver.spare[0]);
  Tensor given = 1;
  std::string name = "four";
  print(takes(given, name));
  print(name.size());
  or_error([&] { return given + 1; });
  or_error([] { return uses_after_move(1, false); });
  or_error([] { return uses_after_move(1, true); });
  print(shouted("quiet"));
}
}  // namespace siblings

namespace moved_as_base {
struct Base {
  Tensor value;
};

struct Derived : Base {
  int extra;
};

[[graph::function]] Tensor pushes_rows(Tensor& x) {
  std::vector<Tensor> rows;
  for (int i = 0; i < 2; ++i) rows.push_back(x[i]);
  rows.push_back(x[0] += 10);
  auto last = x[2];
  rows.push_back(std::move(last));
  return stack(rows) + x[0];
}

[[graph::function]] Tensor pushes_derived(const Tensor& x) {
  std::vector<Base> parts;
  Derived named{{x}, 1};
  parts.push_back(Derived{{x + 1}, 2});
  parts.push_back(std::move(named));
  return parts[0].value * parts[1].value;
}

void show() {
  Tensor x = graph::tensor({1, 2, 3});
  print(pushes_rows(x));
  print(x, pushes_derived(3));
}
}  // namespace moved_as_base

namespace callers_buffers {
[[graph::function]] Tensor take(std::vector<Tensor>& queue) {
  if (queue[0] < 0) return 0;
  const std::vector<Tensor> mine = std::move(queue);
  graph::check(mine[0] < 100, "too large");
  return mine[0];
}

struct Buffers {
  std::vector<double> now{1, 2}, next{3, 4}, last{5, 6};
  [[graph::function]] double& rotate(const Tensor& turns) {
    for (Tensor i = 0; i < turns; i += 1) {
      std::swap(now, next);
      next.swap(last);
      now[1] += 10;
    }
    return now[1];
  }
};

[[graph::function]] void move_over(std::vector<Tensor>& a, std::vector<Tensor>& b) { a = std::move(b); }
[[graph::function]] void swap_by_moves(std::vector<Tensor>& a, std::vector<Tensor>& b, const Tensor& turns) {
  for (Tensor i = 0; i < turns; i += 1) {
    std::vector<Tensor> spare = std::move(a);
    a = std::move(b);
    b = std::move(spare);
  }
}

[[graph::function]] int keeps_capacity(std::vector<int> todo) {
  int total = 0;
  for (auto it = todo.begin(); it != todo.end(); ++it) {
    total += *it;
    if (todo.size() < 4) todo.push_back(10);
  }
  return total;
}

void show() {
  for (const int first : {-1, 1, 200}) {
    std::vector<Tensor> queue{first, 2};
    try {
      print(take(queue));
    } catch (const graph::Error&) {
      print("threw");
    }
    print(queue.size());
  }
  for (int turns = 0; turns < 4; ++turns) {
    Buffers buffers;
    const double *now = buffers.now.data(), *next = buffers.next.data();
    const double& result = buffers.rotate(turns);
    print(now[0], now[1], next[0], next[1], buffers.now[0], buffers.last[1], &result == &buffers.now[1]);
  }
  for (int turns = 0; turns < 3; ++turns) {
    std::vector<Tensor> a{1}, b{5};
    const Tensor* kept = b.data();
    swap_by_moves(a, b, turns);
    print(*kept, a[0], kept == a.data());
    kept = b.data();
    move_over(a, b);
    print(*kept, kept == a.data(), b.size());
  }
  std::vector<int> todo{1};
  todo.reserve(8);
  print(keeps_capacity(std::move(todo)));
}
}  // namespace callers_buffers

int main() {
  local_string_element_write::show();
  reference_follows_swap::show();
  moved_from_callers_vector::show();
  siblings::show();
  moved_as_base::show();
  callers_buffers::show();
}
