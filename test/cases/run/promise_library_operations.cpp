// Library functions run the program's own conversions and operators, on every call.
#include <algorithm>
#include <array>
#include <graph/graph.hpp>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <optional>
#include <ostream>
#include <string>
#include <tuple>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

// A conversion operator that an algorithm runs sees each call's object.
namespace conversion_operator_in_for_each {
struct Param {
  double v;

  operator double() const { return v; }
};

[[graph::function]] Tensor f(const std::vector<Param>& ps, Tensor x) {
  std::for_each(ps.begin(), ps.end(), [&](double v) { x = x * v; });
  return x;
}

void show() {
  print(f({{2}}, 1.0));
  print(f({{5}}, 1.0));
}
}  // namespace conversion_operator_in_for_each

// A converting constructor that optional runs reads the current global.
namespace converting_constructor_in_optional {
double unit = 1;

struct Scaled {
  Tensor t;

  Scaled(const Tensor& x) : t(x * unit) {}
};

[[graph::function]] Tensor f(const Tensor& x) {
  std::optional<Scaled> s = x;
  return s->t;
}

void show() {
  print(f(1.0));
  unit = 10;
  print(f(1.0));
}
}  // namespace converting_constructor_in_optional

// A sort whose enum has its own operator< sees the global that the operator reads, on every call.
namespace enum_order_reads_global {
enum class Level { low, middle, high };
bool descending = false;

bool operator<(Level a, Level b) { return descending ? int(a) > int(b) : int(a) < int(b); }

[[graph::function]] Tensor first(const Tensor& x) {
  std::array levels{Level::middle, Level::high, Level::low};
  std::sort(levels.begin(), levels.end());
  return x + int(levels[0]);
}

void show() {
  print(first(10));
  descending = true;
  print(first(10));
}
}  // namespace enum_order_reads_global

// std::fill uses the class's own operator=.
namespace own_assignment_in_fill {
struct Sat {
  int v;

  Sat& operator=(int n) {
    v = n > 9 ? 9 : n;
    return *this;
  }

  Sat(int n) : v(n) {}
};

[[graph::function]] int f(int n) {
  std::vector<Sat> v{Sat(1), Sat(2)};
  std::fill(v.begin(), v.end(), n);
  return v[0].v;
}

void show() { print(f(50)); }
}  // namespace own_assignment_in_fill

// std::min uses an enum's own operator<.
namespace own_less_in_min {
enum class Prio { low, high };

bool operator<(Prio a, Prio b) { return static_cast<int>(a) > static_cast<int>(b); }

[[graph::function]] int f(Prio a, Prio b) { return static_cast<int>(std::min(a, b)); }

void show() { print(f(Prio::low, Prio::high)); }
}  // namespace own_less_in_min

// A manipulator of the program's own runs on every print.
namespace own_manipulator_in_print {
int depth = 0;

std::ostream& indent(std::ostream& o) { return o << std::string(depth, '.'); }

[[graph::function]] void f(const Tensor& x) { print(indent, x); }

void show() {
  f(1);
  depth = 3;
  f(1);
}
}  // namespace own_manipulator_in_print

// An optional that is made from an empty optional holds it.
namespace optional_of_empty_optional {
[[graph::function]] bool f(const std::optional<int>& o) {
  std::optional<std::optional<int>> w = o;
  return w.has_value();
}

void show() { print(f({})); }
}  // namespace optional_of_empty_optional

// A negative short prints in hex as 16 bits.
namespace print_hex_short {
[[graph::function]] void f(const Tensor& t) { print(std::hex, t.item<short>()); }

void show() { f(-3); }
}  // namespace print_hex_short

// An empty string's element 0 is NUL.
namespace empty_string_index {
[[graph::function]] Tensor f(const std::string& s, const Tensor& x) { return s[0] == '-' ? -x : x; }

void show() {
  print(f("-", 1));
  print(f("", 1));
}
}  // namespace empty_string_index

// Reading a caller's vector<bool> with at() or front() changes nothing, and works as operator[] does.
namespace read_of_callers_bits {
[[graph::function]] bool by_index(std::vector<bool>& seen, int i) { return seen[i]; }

[[graph::function]] bool by_at(std::vector<bool>& seen, int i) { return seen.at(i); }

[[graph::function]] bool first(std::vector<bool>& seen) { return seen.front(); }

void show() {
  std::vector<bool> seen{false, true};
  std::cout << by_index(seen, 1) << '\n';
  std::cout << by_at(seen, 1) << '\n';
  std::cout << first(seen) << '\n';
}
}  // namespace read_of_callers_bits

// After reserve, push_back leaves iterators valid.
namespace reserve_keeps_iterators {
[[graph::function]] Tensor f(Tensor x) {
  std::vector<int> todo;
  todo.reserve(8);
  todo.push_back(1);
  for (auto it = todo.begin(); it != todo.end(); ++it) {
    x += *it;
    if (todo.size() < 4) todo.push_back(static_cast<int>(todo.size()) * 10);
  }
  return x;
}

void show() { print(f(1)); }
}  // namespace reserve_keeps_iterators

namespace siblings {
double unit = 1;

struct Meter {
  Meter(int from) : length(from * unit) {}
  operator double() const { return length + unit; }
  Meter& operator=(int from) {
    length += from;
    return *this;
  }
  double length;
};

struct Weight {
  operator Tensor() const { return value * unit; }
  Tensor value;
};

[[graph::function]] double staged_numbers(const Tensor& x) {
  const int n = x.item<int>();
  std::vector<Meter> meters{Meter(1), Meter(n)};
  std::optional<Meter> maybe = n;
  std::pair<Meter, double> both(n, meters[1]);
  if (x > 2) {
    std::fill(meters.begin(), meters.end(), n);
    maybe = n;
    std::tie(meters[0], both.second) = std::tuple(n, *maybe);
  }
  graph::host_call([](const Tensor& weight) { print(weight); }, Weight{x});
  return std::accumulate(meters.begin(), meters.end(), both.second) + *maybe;
}

enum Small : short {};
enum Letter : char {};
enum Byte : unsigned char {};

[[graph::function]] void narrow_types(const Tensor& x) {
  print(std::oct, x.item<short>(), std::hex, x.item<Small>(), std::dec, x.item<short>());
  print((x + 70).item<Letter>(), (x + 71).item<Byte>());
  print(std::showpos, x.item<unsigned short>(), x.item<short>(), std::setw(3), (x + 70).item<char>());
}

[[graph::function]] void bits(std::vector<bool>& seen) { print(seen.back(), seen[0] == seen.at(1), *seen.begin()); }

[[graph::function]] std::optional<bool> truth_of(const std::optional<int>& given) {
  return std::optional<bool>(std::optional<long>(given).has_value());
}

void show() {
  for (const int n : {1, 3}) {
    print(staged_numbers(n));
    unit = 2;
  }
  narrow_types(-3);
  std::vector<bool> seen{false, true};
  bits(seen);
  seen[0] = true;
  bits(seen);
  print(*truth_of({}), *truth_of(0));
}
}  // namespace siblings

int main() {
  conversion_operator_in_for_each::show();
  converting_constructor_in_optional::show();
  enum_order_reads_global::show();
  own_assignment_in_fill::show();
  own_less_in_min::show();
  own_manipulator_in_print::show();
  optional_of_empty_optional::show();
  print_hex_short::show();
  empty_string_index::show();
  read_of_callers_bits::show();
  reserve_keeps_iterators::show();
  siblings::show();
}
