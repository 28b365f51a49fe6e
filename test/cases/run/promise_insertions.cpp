// What is inserted into the source changes none of its declarations, and brings no warning.
#pragma GCC diagnostic error "-Wshadow"
#include <array>
#include <graph/graph.hpp>
#include <memory>
#include <source_location>
#include <stdexcept>
#include <string>
#include <type_traits>
using graph::print, graph::tensor, graph::Tensor;

int& counter() {
  static int n = 0;
  decltype(n) copy = n;
  if (++copy == n) print("one object");
  return n;
}

[[graph::function]] int reads_counter(int k) { return ++counter() + k; }

template <class T>
[[graph::function]] T declared_together(T k) {
  static T history[2], calls = 10;
  static T& latest = history[1];
  history[0] = latest;
  latest = k;
  return ++calls + history[0];
}

[[graph::function]] Tensor made_by_first_call(const Tensor& x) {
  static Tensor total = x * 2;
  static std::string name = __func__;
  static_assert(std::is_same_v<decltype(total), Tensor>);
  decltype(total) copy = total;
  copy += 100;
  total += x;
  print(name);
  return total;
}

const std::array<int, 3>& table() {
  static const std::array<int, 3> primes{2, 3, 5};
  return primes;
}

const Tensor& weights() {
  static const Tensor values = tensor({1, 2, 3});
  return values;
}

[[graph::function]] const int& constants(int i, Tensor& out) {
  out = weights() * table()[1];
  return table()[i];
}

struct Failure {
  std::string where;
  int value;
};

[[graph::function]] Tensor names_itself(const Tensor& x) {
  if (x < 0) throw Failure{__func__, x.item<int>()};
  if (x > 9) throw std::runtime_error(__FUNCTION__ + std::to_string(x.item<int>()));
  int seen = 1;
  host_call(
      [&](const Tensor& value) {
        decltype(seen) copy = seen;
        ++copy;
        print(value, seen, copy);
      },
      x);
  return x;
}

[[graph::function]] std::string signature(const Tensor& /*x*/) { return __PRETTY_FUNCTION__; }

int line_of_call(int line = __builtin_LINE()) { return line; }
[[graph::function]] bool knows_its_line() { return line_of_call() == __LINE__; }

// clang-format off
[[graph::function]] int same_line(int n) { return n; } const unsigned kColumn = std::source_location::current().column();
                                                       const unsigned kPlain_ = std::source_location::current().column();
// clang-format on

struct Mode {
  int codes[2];
  double scale;
};
constexpr Mode mode() { return {{std::is_constant_evaluated() ? 1 : 2}, 0.5}; }

[[graph::function]] void constant_evaluation() {
  constexpr Mode early = mode();
  const Mode late = mode();
  print(early.codes[0], early.codes[1], early.scale, late.codes[0]);
}

[[graph::function]] void shares_static_with_host() {
  static int n = 0;
  ++n;
  graph::host_call([] { print("host sees", n); });
}

const std::string& label(int i) {
  static const std::string labels[] = {"first", "second"};
  return labels[i];
}

[[graph::function]] void prints_label(int i) { print(label(i)); }

struct Noise {
  mutable graph::Generator g{1};
  Tensor next() const { return uniform(g, {}); }
};

struct Spy {
  int value = 4;
  Spy() = default;
  Spy(const Spy& other) : value(other.value) { print("copied"); }
};

template <class F>
[[graph::function]] Tensor run_on(const F& f) {
  return f();
}

// A lambda that is passed in brings no namespace along, though `std` has an `apply` and a `for_each`.
template <class F, class T>
[[graph::function]] Tensor apply(F&& f, T&& x) {
  return f(x);
}

template <class T, class F>
int for_each(T /*first*/, T /*last*/, const F& /*f*/) {
  return 7;
}

template <class F>
[[graph::function]] const int& result_of(const F& f) {
  return f();
}

struct Layer {
  int size;
  Layer(const std::array<int, 1>& /*shape*/, long n) : size(static_cast<int>(n)) {}
};

[[graph::function]] int constructs(int n) { return Layer({}, n).size; }

int main() {
  counter() = 5;
  print(reads_counter(0));
  print(counter());
  for (int k : {1, 2}) print(declared_together(k), declared_together(k * 0.5));
  for (int k : {1, 2}) print(made_by_first_call(k));
  Tensor out;
  print(&constants(2, out) == &table()[2]);
  print(out);
  try {
    names_itself(1);
    names_itself(-1);
  } catch (const Failure& failure) {
    print(failure.where, failure.value);
  }
  try {
    names_itself(10);
  } catch (const std::runtime_error& error) {
    print(error.what());
  }
  print(knows_its_line(), same_line(1), kColumn == kPlain_, constructs(3));

  constant_evaluation();
  for (int i : {0, 1}) {
    shares_static_with_host();
    prints_label(i);
  }

  const Noise noise;
  int scale = 2;
  const auto draws = [noise, &scale] { return noise.next() * scale; };
  print(draws());
  print(run_on(draws));
  const auto copy = draws;
  print(draws());
  print(run_on(copy));
  const Spy spy;
  const auto spies = [=] { return Tensor(spy.value + scale); };
  print(run_on(spies));

  const auto owner = std::make_shared<Tensor>(8);
  const auto shares = [owner] { return *owner; };
  const auto refers = [scale]() -> const int& { return scale; };
  print(run_on(shares), owner.use_count(), &result_of(refers) == &refers());

  const std::array<int, 1> offsets{5};
  const auto shifted = [offsets](const Tensor& x) { return x + offsets[0]; };
  print(apply(shifted, Tensor(1)), for_each(0, 1, shifted));

  const std::string as_graph = signature(1);
  graph::run_eagerly(true);
  print(as_graph == signature(1));
}
