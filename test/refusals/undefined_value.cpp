// A tensor is read that only some staged paths assigned.
#include <graph/graph.hpp>
#include <tuple>
using graph::Tensor;

#define SET_IF(condition, target, value) \
  if (condition) (target) = (value)

template <class T>
T positive_part(const T& x) {
  T part;
  if (x > 0) part = x;
  return part;  // noted: the read
}
void fill(Tensor& x) { x = 0; }

[[graph::function]] Tensor refused(Tensor x) {
  Tensor a, b, found, previous;
  SET_IF(x > 0, a, x);  // noted: the tensor condition
  x += a;               // refused: graph-undefined-value
  // says: 'a' is read, but whether it has been assigned depends on a tensor; give it a value first
  x += a;
  if (x > 0) fill(b);
  b += 1;  // refused: graph-undefined-value
  for (const Tensor& row : x) {
    if (row > 0) {
      found = row;
      break;
    }
  }
  graph::print(found);  // refused: graph-undefined-value
  while (x > 0) {
    x -= previous;  // refused: graph-undefined-value
    previous = x;
  }
  return positive_part(x);  // refused: graph-undefined-value
}

[[graph::function]] Tensor accepted(Tensor x, bool given) {
  Tensor both, unread, again, left, once, endless, best, least, optional, first_trip, inner;
  if (x > 0) {
    both = x;
    unread = x;
    again = x;
  } else {
    std::tie(both, again) = std::tuple(x, x);
  }
  if (x > 1) {
    left = x;
  } else {
    return both + again;
  }
  do {
    once = x;
  } while (--x > 0);
  while (true) {
    if (++x > 3) {
      endless = x;
      break;
    }
  }
  for (int i = 0; i < 3; ++i) {
    if (i == 0 || x[i] > best) best = x[i];
    if (i == 0) {
      least = x[i];
    } else if (x[i] < least) {
      least = x[i];
    }
  }
  if (given) optional = x;
  if (given) x += optional;
  for (double change = 1; change > 0.1; change = x.item<double>()) first_trip = x /= 2;
  while (x < 5) {
    inner = x + 1;
    x = inner;
  }
  return left + once + endless + best + least + first_trip + positive_part(1);
}

[[graph::function]] Tensor in_lambda(const Tensor& x) {
  Tensor way, filled;
  if (x > 0) way = filled = x;                // noted: the tensor condition
  const auto read = [&] { return way + 1; };  // refused: graph-undefined-value
  const auto fill_first = [&] {
    filled = 0;
    return filled + 1;
  };
  return fill_first() + read() + way;
}

[[graph::function]] Tensor after_break(Tensor x) {
  Tensor counted, early, later;
  for (int i = 0; i < 3; ++i) {
    early = x;
    if (x < 0) break;  // noted: the tensor condition
    counted = x;
  }
  for (int i = 0; i < 3; ++i) {
    if (i > 0) {
      if (x < 0) break;
    }
    later = x;
  }
  return early + later + counted;  // refused: graph-undefined-value
}
