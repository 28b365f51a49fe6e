// No path reaches the end, though no 'return' stands there.
#include <cassert>
#include <graph/graph.hpp>
#include <stdexcept>
#include <type_traits>
using graph::Tensor;

[[noreturn]] void fail() { throw std::runtime_error("failed"); }
void always_throws() { throw std::runtime_error("failed"); }
enum class Side { left, right };
constexpr bool kAlways = true;

[[graph::function]] Tensor endless(Tensor x) {
  for (;;) {
    while (x < 3) {
      if (x < 0) break;
      ++x;
    }
    switch (x.ndim()) {
      case 0:
        break;
    }
    if (x > 2) return x;
  }
}

[[graph::function]] Tensor constant_test(Tensor x) {
  do {
    if (++x > 2) return x;
  } while (kAlways);
}

[[graph::function]] Tensor runs_once(Tensor x) {
  do {
    return x;
  } while (x > 0);
}

[[graph::function]] Tensor throws(const Tensor& x) {
  if (x > 0) return x;
  throw std::domain_error("negative");
}

[[graph::function]] Tensor calls_noreturn(const Tensor& x) {
  if (x > 0) [[likely]] {
    return x;
  } else if (x < 0) {
    fail();
  } else {
    always_throws();
  }
}

[[graph::function]] Tensor asserts(const Tensor& x) {
  if (x > 0) return x;
  assert(false && "not positive");
}

[[graph::function]] int every_enumerator(Side side) {
  switch (side) {
    case Side::left:
      return 1;
    case Side::right: {
      return 2;
    }
  }
}

[[graph::function]] int with_default(int kind) {
  switch (kind) {
    default:
      return 0;
      break;
    case 1:
      graph::print("one");
      [[fallthrough]];
    case 2:
      return 2;
  }
}

template <class T>
[[graph::function]] Tensor by_type(T x) {
  if constexpr (std::is_same_v<T, Tensor>) {
    return x;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return x + 1;
  }
}
template Tensor by_type(int);

template <class T>
[[graph::function]] auto perhaps_no_result(T x) {
  if (x > 0) return graph::print(x);
}

[[graph::function]] void no_result(const Tensor& x) {
  if (x > 0) return;
  graph::print(x);
}

int not_reached_by_a_graph_function(int n) {
  if (n > 0) return n;
}
