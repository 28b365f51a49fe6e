// Writes in a thrown value, signed zeros, constants, unnamed things, and what the two compilers do differently.
#include <algorithm>
#include <cmath>
#include <graph/graph.hpp>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>
using graph::print, graph::Tensor;

namespace thrown_writes {
int count = 0;
Tensor total = 0;

struct Failure {
  explicit Failure(std::string given) : text(std::move(given)) {}
  std::string text;
};
struct Noisy {
  ~Noisy() { print("leaves"); }
};

[[graph::function]] void in_operand(const Tensor& x) {
  count += 10;
  total += x;
  if (x > 4) throw total += 100;
  if (x > 3) throw count++;
  if (x > 2) throw Failure(std::to_string(count += 1000));
}

[[graph::function]] void moves_local(const Tensor& x) {
  const Noisy noisy;
  std::string text = "a text that is too long to lie inside its string";
  int local = x.item<int>();
  if (x > 3) throw std::pair(std::move(text), local++);
}

void show() {
  for (int x = 2; x <= 5; ++x) {
    try {
      in_operand(x);
    } catch (...) {
      print("threw");
    }
    print(count, total);
  }
  try {
    moves_local(4);
  } catch (const std::pair<std::string, int>& thrown) {
    print(thrown.first, thrown.second);
  }
}
}  // namespace thrown_writes

namespace signed_zeros {
[[graph::function]] std::tuple<double, double, float, float> converted(float narrow, double wide) {
  const double widened = narrow;
  const auto narrowed = static_cast<float>(wide);
  return {std::max(widened, 0.), std::min(0., widened), wide < 0 ? 0.F : narrowed, wide > 0 ? 0.F : narrowed};
}

[[graph::function]] std::pair<Tensor, Tensor> totals(const Tensor& x) { return {sum(x), mean(x)}; }

void show() {
  const auto [a, b, c, d] = converted(-0.F, -0.);
  print(std::signbit(a), std::signbit(b), std::signbit(c), std::signbit(d));
  for (const int size : {1, 2, 4, 100}) {
    const auto [total, average] = totals(graph::full({size}, -0.));
    print(std::signbit(total.item<double>()), std::signbit(average.item<double>()));
  }
}
}  // namespace signed_zeros

namespace constants {
constexpr int when(int a) { return std::is_constant_evaluated() ? a + 100 : a; }

[[graph::function]] std::tuple<int, int, double, bool> by_reference() {
  constexpr int first = when(1);
  const int second = when(2);
  const double third = when(3);
  constexpr bool fourth = when(0) != 0;
  return std::make_tuple(first, second, third, fourth);
}

void show() {
  const auto [first, second, third, fourth] = by_reference();
  print(first, second, third, fourth);
}
}  // namespace constants

namespace unnamed {
class Machine {
 public:
  [[graph::function]] int step(const Tensor& x) {
    if (x > 0) state_ = kRunning;
    counts_[1].n += state_ == kRunning ? 2 : 1;
    return counts_[1].n;
  }

 private:
  enum { kIdle, kRunning } state_ = kIdle;
  struct {
    int n = 0;
  } counts_[2];
};

template <class>
[[graph::function]] int next_of() {
  static int n = 0;
  return ++n;
}
template <int>
[[graph::function]] int next_at() {
  static int n = 0;
  return ++n;
}

[[graph::function]] void statics() {
  const auto next = [](auto) {
    static int n = 0;
    return ++n;
  };
  next(1);
  next_of<int>();
  next_at<1>();
  const int a = next(1), b = next(1.);
  const int c = next_of<int>(), d = next_of<float>();
  const int e = next_at<1>(), f = next_at<2>();
  print(a, b, c, d, e, f);
}

void show() {
  Machine machine;
  for (const int x : {0, 1, 0}) print(machine.step(x));
  statics();
  statics();
}
}  // namespace unnamed

namespace moved_by_return {
template <class Container>
struct Counted {
  ~Counted() { size = static_cast<int>(container.size()); }
  const Container& container;
  int& size;
};

template <class Container>
[[graph::function]] Container by_value(Container given, int& size) {
  const Counted<Container> counted{given, size};
  return given;
}

template <class T>
[[graph::function]] T by_reference(T&& given) {
  return given;
}

template <class Function>
[[graph::function]] Tensor call(Function function, const Tensor& x) {
  return function(x);
}
// clang-format off
auto scale(float a) { return[a](const Tensor& x) { return x * a; }; }
// clang-format on

void show() {
  int of_list = 9, of_vector = 9;
  by_value(graph::TensorList{Tensor(1)}, of_list);
  by_value(std::vector{1}, of_vector);
  std::vector<int> numbers{1, 2};
  const std::vector<int> taken = by_reference(std::move(numbers));
  print(of_list, of_vector, taken.size(), numbers.size(), call(scale(3), 2));
  Tensor tensor = 1;
  print(by_reference(std::move(tensor)));
  try {
    print(tensor);
  } catch (const graph::Error&) {
    print("empty");
  }
}
}  // namespace moved_by_return

namespace fill_from_element {
struct Scaled {
  Scaled& operator=(int next) {
    count = 3 * next;
    return *this;
  }
  int count;
};

[[graph::function]] int filled(int first) {
  std::vector<Scaled> all{{first}, {0}};
  std::fill(all.begin(), all.end(), all[0].count);
  return all[1].count;
}

void show() { print(filled(2)); }
}  // namespace fill_from_element

// The graph must follow the compiler, so each is compared with a function that is not annotated.
namespace by_compiler {
int level = 1;
Tensor weight = 1;

std::pair<Tensor, Tensor> both_fail(const Tensor& a, const Tensor& i) { return std::make_pair(a[i], a / (i - 5)); }
[[graph::function]] std::pair<Tensor, Tensor> staged_both_fail(const Tensor& a, const Tensor& i) {
  return both_fail(a, i);
}

Tensor captures(int& counter, Tensor& tensor) {
  const int& number = level;
  Tensor& value = weight;
  const auto read = [=] { return value * 10 + number; };
  ++counter;
  tensor += 1;
  return read();
}
[[graph::function]] Tensor staged_captures() { return captures(level, weight); }

template <class Function>
bool fails_by_index(Function function) {
  try {
    function(graph::arange(3), 5);
  } catch (const graph::Error& error) {
    return std::string(error.what()).find("out of range") != std::string::npos;
  }
  return false;
}

void show() {
  print(fails_by_index(both_fail) == fails_by_index(staged_both_fail));
  const Tensor expected = captures(level, weight);
  level = 1;
  weight = 1;
  print(staged_captures() == expected);
}
}  // namespace by_compiler

int main() {
  fill_from_element::show();
  thrown_writes::show();
  signed_zeros::show();
  constants::show();
  unnamed::show();
  moved_by_return::show();
  by_compiler::show();
}
