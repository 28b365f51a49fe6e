// A callee whose body cannot be seen.
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <graph/graph.hpp>
#include <vector>
using graph::Tensor;

double elsewhere();
[[graph::pure]] double vouched_for(int n);
[[graph::pure]] double wraps() { return elsewhere(); }
[[graph::function]] Tensor annotated_elsewhere(const Tensor& x);
double defined_below();
template <class T>
T only_declared(T x);

struct Handle {
  Handle();
};
struct Key {
  bool operator<(const Key& other) const;
};
struct Unimplemented {
  virtual double value() const = 0;
};
struct Interface {
  virtual double value() const = 0;
};
struct Implementation : Interface {
  double value() const override { return 1; }
};
long negated(long n) { return -n; }
long (*const chosen)(long) = negated;

#define SCALE elsewhere()

Tensor run(const std::function<Tensor(Tensor)>& f, const Tensor& x) {
  return f(x);  // noted: the call
}

[[graph::function]] void refused(std::function<Tensor(Tensor)> f, int (*pointer)(int), const Unimplemented& object) {
  elsewhere();  // refused: graph-opaque-call
  // says: the body of 'elsewhere' cannot be seen, so the graph could not repeat what it does; define it in this source
  graph::print(SCALE);  // refused: graph-opaque-call
  only_declared(1);     // refused: graph-opaque-call
  const Handle handle;  // refused: graph-opaque-call
  // says: 'Handle::Handle' is defined in another source file, so the graph could not repeat what it does
  object.value();  // refused: graph-opaque-call
  std::vector<Key> keys(2);
  std::sort(keys.begin(), keys.end());  // refused: graph-opaque-call
  std::mblen("", 1);                    // refused: graph-opaque-call
  // says: the library function 'mblen' is not known to be pure
  f(1);  // refused: graph-opaque-call
  // says: the function that 'f' calls cannot be seen
  run(f, 1);   // refused: graph-opaque-call
  pointer(1);  // refused: graph-opaque-call
  const auto copy = f;
  copy(1);  // refused: graph-opaque-call
}

[[graph::function]] Tensor accepted(const Tensor& x, const Interface& object) {
  const Tensor y = run([](const Tensor& z) { return -z; }, annotated_elsewhere(x));
  return y * vouched_for(1) * wraps() * defined_below() * object.value() * chosen(1) * sizeof(elsewhere());
}

double defined_below() { return 1; }

// GraphLift's functions are known by their headers, not by their namespace.
namespace graph {
int degree(int node);
[[graph::function]] int in_own_namespace() {
  return degree(1);  // refused: graph-opaque-call
}
}  // namespace graph
