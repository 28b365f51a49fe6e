// What `lifetimes.py` uses.
#include <compare>
#include <functional>

struct Noted {
  explicit Noted(int given) : id(given) {}
  Noted(const Noted&) = delete;
  ~Noted() { graph::print("ends", id); }
  int id;
};

struct Nested {
  Nested(int first, int second) : inner(first), outer(second + bias) { ++inner.id; }
  Noted inner;
  int outer;
};

struct Sized {
  Sized(int first, int second) : outer(first - second + bias) {}
  int outer;
};

struct Inheriting : Sized {
  using Sized::Sized;
};

struct Point {
  Point(int first, int second) : x(first), y(second) {}
  Point(const Point& other) : x(other.across), y(other.y) {}
  Point operator+(Point other) const { return {x + other.x + bias, y + other.y}; }
  union {
    int x, across;
  };
  int y;
};

struct Ranked {
  auto operator<=>(const Ranked&) const = default;
  int later() {
    return [*this]() mutable { return ++major + minor; }() + major;
  }
  int major, minor;
};

inline auto adding(int amount) {
  return [amount](int number) { return number + amount + bias; };
}

inline int doubled_step(int number) { return 2 * number + bias; }
inline const std::function<int(int)> kSteps[] = {doubled_step, [](int number) { return number > bias ? number : 0; }};
