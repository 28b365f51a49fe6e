// Some path reaches the end of a function that returns a value.
#include <graph/graph.hpp>
#include <type_traits>
using graph::Tensor;

[[graph::function]] Tensor nested(const Tensor& x) {
  if (x > 0) {  // refused: graph-missing-return
    // says: this 'if' returns a value on some paths, and lets another reach the end of the function; return a value
    if (x > 1) return x;
  } else {
    return -x;
  }
}  // noted: the end

[[graph::function]] Tensor last_of_two(const Tensor& x) {
  if (x > 0) return x;
  if (x < 0) return -x;  // refused: graph-missing-return
  graph::print("zero");
}

[[graph::function]] Tensor never(const Tensor& x) { graph::print(x); }  // refused: graph-missing-return
// says: the end of the function is reached without a value; add a 'return'

[[graph::function]] Tensor endless_but_for_break(Tensor x) {
  while (true) {  // refused: graph-missing-return
    // says: this loop returns
    if (x > 9) return x;
    if (x < 0) break;
    ++x;
  }
}

[[graph::function]] Tensor continue_reaches_the_test(Tensor x) {
  do {  // refused: graph-missing-return
    if (x < 0) continue;
    return x;
  } while (++x < 5);
}

[[graph::function]] int no_default(int kind) {
  switch (kind) {  // refused: graph-missing-return
    // says: this 'switch' returns
    case 0:
      return 1;
    case 1:
      return 2;
  }
}

[[graph::function]] int case_breaks(int kind) {
  switch (kind) {  // refused: graph-missing-return
    case 0:
      break;
    default:
      return 2;
  }
}

#define RETURN_IF(condition, value) \
  do {                              \
    if (condition) return value;    \
  } while (false)

[[graph::function]] Tensor in_macro(const Tensor& x) {
  RETURN_IF(x > 0, x);  // refused: graph-missing-return
}

template <class T>
[[graph::function]] T instantiated_twice(T x) {
  if (x > 0) return x;  // refused: graph-missing-return
  // says: this 'if'
}
template int instantiated_twice(int);
template Tensor instantiated_twice(Tensor);

template <class T>
[[graph::function]] T never_instantiated(T x) {
  if (x > 0) return x;  // refused: graph-missing-return
}

template <class T>
Tensor only_for_tensors(T x) {
  if constexpr (std::is_same_v<T, Tensor>) return x;
}  // noted: the end

[[graph::function]] Tensor two_instances(const Tensor& x) {
  const Tensor y = only_for_tensors(x);
  return y + only_for_tensors(1);  // refused: graph-missing-return
}

struct Model {
  Tensor positive(const Tensor& x) const {
    if (x > 0) return x;  // noted: the cause
  }
  Tensor twice(const Tensor& x) const { return 2 * positive(x); }  // noted: the call chain

  [[graph::function]] Tensor forward(const Tensor& x) const {
    return twice(x);  // refused: graph-missing-return
    // says: in 'Model::positive', this 'if' returns
  }
};

[[graph::function]] Tensor in_lambda(const Tensor& x) {
  const auto positive = [](const Tensor& y) {
    if (y > 0) return y;  // refused: graph-missing-return
  };
  return positive(x);
}

// The annotated callee has the error, and its caller has none.
[[graph::function]] Tensor calls_refused(const Tensor& x) { return nested(x); }
