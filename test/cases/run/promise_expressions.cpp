// Generated expressions group, evaluate and look names up as their source does.
#include <graph/graph.hpp>
#include <optional>
#include <tuple>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

template <class... T>
[[graph::function]] Tensor average(const T&... x) {
  return (x + ...) / double(sizeof...(x));
}

template <class... T>
[[graph::function]] void folds(T... n) {
  print(100 - (n + ...), -(n - ...), 2 * (1 + ... + n), !(n < ...), (n | ...) & 6, ((n * 2 + 1) * ...) % 7);
  print((Tensor(n) + ...).template item<int>(), 60 / (... * n));
}

struct Act {
  enum Kind { kPlain = 4 };
  static inline int uses = 7;
  static Tensor apply(const Tensor& x) { return relu(x); }
};

Act& next_layer(std::vector<Act>& layers, int& i) {
  print("layer", i);
  return layers[i++];
}

[[graph::function]] Tensor static_members(std::vector<Act>& layers, const Tensor& x) {
  int i = 0;
  Tensor y = layers[i++].apply(x);
  y += next_layer(layers, i).uses;
  y += static_cast<int>(next_layer(layers, i).kPlain);
  y += (&next_layer(layers, i))->apply(x);
  return y + 100 * i;
}

template <class... T>
[[graph::function]] int pack_captures(T... n) {
  const auto sum = [... twice = 2 * n] { return (twice + ...); };
  const auto scaled = [&](auto... by) { return (n + ...) * (by - ...); };
  return sum() + scaled(30, 20);
}

short mix(short a, long b) { return static_cast<short>((a * 3 + b) % 1000); }
#define MIX4(inner) mix(mix(mix(mix((inner) + x, 1) + x, 2) + x, 3) + x, 4)
#define MIX20(inner) MIX4(MIX4(MIX4(MIX4(MIX4(inner)))))

[[graph::function]] short deep(short x) { return MIX20(MIX20(MIX20(MIX20(MIX20(MIX20(x)))))); }

// Argument-dependent lookup finds all of these from generated code.
namespace own {

struct Point {
  int x;
  Tensor y;
  int operator&() const { return x; }
  int twice() const { return (*this).x * 2; }
};

template <class F, class T>
int apply(F&& /*f*/, T&& /*t*/) {
  return -1;
}
template <class A, class B>
int operator,(const A& /*a*/, const B& /*b*/) {
  return -2;
}

[[graph::function]] Tensor lookup(const std::tuple<Point, int>& given, Point& out) {
  Point copy = std::get<0>(given);
  out.x = &copy + copy.twice();
  int n = 0;
  const int last = (n++, n + 1);
  return copy.y + apply(1, copy) + last + (copy, out);
}

struct Counted {
  int n;
  Counted() : n(1) { print("made"); }
  explicit Counted(int given) : n(given) {}
};

struct Pair {
  Counted both[2];
  explicit Pair(int n) : both{Counted(n), Counted(n + 1)} {}
};

struct Derived : Point {};

[[graph::function]] const Point& addresses(const Derived& derived, const std::optional<Point>& other, int& sum) {
  sum = Pair(other->x).both[1].n + derived.x;
  return derived;
}

}  // namespace own

template <class V>
V operator*(const V& /*v*/, double /*scale*/)
  requires std::is_class_v<V> && (!std::is_base_of_v<Tensor, V>)
{
  return V();
}

double gain = 2;

[[graph::function]] double macros(double x) {
  const std::vector<int> sizes{1, 2};
  return x * 3.0 + gain + static_cast<double>(sizes.size());
}

#define enter not_this
#define Visit not_this
[[graph::function]] int after_macros(int n) { return n + 1; }

double other = 100;
#define gain other
#define object not_this
#define line(n) not_this

int main() {
  print(average(Tensor(3.0), Tensor(6.0), Tensor(9.0)));
  folds(5, 3, 2);
  std::vector<Act> layers(4);
  print(static_members(layers, 1));
  print(pack_captures(1, 2, 3), deep(5), deep(6));
  own::Point out{0, 0};
  print(own::lookup({{3, 4}, 0}, out));
  print(out.x, macros(1), after_macros(1));
  const own::Derived derived{{1, 0}};
  int sum = 0;
  const int x = own::addresses(derived, out, sum).x;
  print(x, sum);
}
