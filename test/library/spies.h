// Types whose every operation prints, and reads a global that changes between calls. A graph that skips one, or runs it
// only while tracing, prints something else than eager code.
#pragma once

#include <algorithm>
#include <any>
#include <array>
#include <bit>
#include <bitset>
#include <cassert>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cmath>
#include <compare>
#include <complex>
#include <cstdio>
#include <cstring>
#include <deque>
#include <forward_list>
#include <functional>
#include <graph/distributed.hpp>
#include <graph/eigen.hpp>
#include <graph/graph.hpp>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <ranges>
#include <regex>
#include <set>
#include <source_location>
#include <span>
#include <sstream>
#include <stack>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <valarray>
#include <variant>
#include <vector>

inline int bias = 0;

inline int spy(const char* operation, int value) {
  graph::print(operation, value);
  return value + bias;
}

enum Level : int { kLowest };

struct Spy {
  Spy() : value(spy("default", 0)) {}
  Spy(int from) : value(spy("from", from)) {}
  operator int() const { return spy("to", value); }
  Spy& operator=(int from) {
    value = spy("assign", from);
    return *this;
  }
  int value;
};

struct Owner {
  Owner() : value(spy("default", 0)) {}
  Owner(int from) : value(spy("from", from)) {}
  Owner(const Owner& other) : value(spy("copy", other.value)) {}
  Owner& operator=(const Owner& other) {
    value = spy("assign copy", other.value);
    return *this;
  }
  ~Owner() { spy("destroy", value); }
  operator int() const { return spy("to", value); }
  int value;
};

inline int code(const Spy& x) { return x.value; }
inline int code(const Owner& x) { return x.value; }
template <class T>
  requires std::is_scalar_v<T>
double code(T x) {
  return static_cast<double>(x);
}

inline bool goes_before(int a, int b) { return spy("<", a) == a ? a < b : b < a; }

inline void exchange_codes(Level& a, Level& b) {
  const Level first = a;
  a = Level(spy("swap", b));
  b = first;
}
template <class T>
void exchange_codes(T& a, T& b) {
  const int first = a.value;
  a.value = spy("swap", b.value);
  b.value = first;
}

#define SPY_ON(T, Parameter)                                                                               \
  inline bool operator<(Parameter a, Parameter b) { return goes_before(int(code(a)), int(code(b))); }      \
  inline bool operator>(Parameter a, Parameter b) { return b < a; }                                        \
  inline bool operator<=(Parameter a, Parameter b) { return !(b < a); }                                    \
  inline bool operator>=(Parameter a, Parameter b) { return !(a < b); }                                    \
  inline bool operator==(Parameter a, Parameter b) { return spy("==", int(code(a))) == code(b); }          \
  inline T operator+(Parameter a, Parameter b) { return T(spy("+", int(code(a) + code(b)))); }             \
  inline T operator-(Parameter a, Parameter b) { return T(spy("-", int(code(a) - code(b)))); }             \
  inline T operator*(Parameter a, Parameter b) { return T(spy("*", int(code(a) * code(b)))); }             \
  inline T& operator++(T& a) { return a = T(spy("++", int(code(a)) + 1)); }                                \
  inline void swap(T& a, T& b) { exchange_codes(a, b); }                                                   \
  inline std::ostream& operator<<(std::ostream& out, Parameter a) { return out << '#' << code(a) + bias; } \
  template <>                                                                                              \
  struct std::hash<T> {                                                                                    \
    std::size_t operator()(Parameter a) const { return spy("hash", int(code(a))) - bias; }                 \
  };

SPY_ON(Level, Level)
SPY_ON(Spy, const Spy&)
SPY_ON(Owner, const Owner&)

/// It has only its own order, so that an algorithm which swaps can take it.
enum Rank : int { kFirst };
inline bool operator<(Rank a, Rank b) { return goes_before(a, b); }

inline std::ostream& mark(std::ostream& out) { return out << "mark" << bias; }

/// A function object with state, which takes a conversion.
struct Counter {
  int operator()(int x) { return spy("call", x) + ++calls; }
  int calls = 0;
};

template <class Container>
void dump(const Container& container) {
  for (const auto& element : container) graph::print(code(element));
}

#define SHOW(...) graph::print(code(__VA_ARGS__))
#define ALL(container) container.begin(), container.end()
