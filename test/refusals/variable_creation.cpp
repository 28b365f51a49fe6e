// A Variable is made on every call, or under staged control.
#include <graph/graph.hpp>
#include <memory>
#include <optional>
#include <vector>
using graph::Tensor, graph::Variable;

#define FRESH(x) Variable(x).value()

struct Eager {
  explicit Eager(const Tensor& x) : weights(x) {}  // noted: the creation
  Variable weights;
};
struct Defaulted {
  Variable bias{0};
};
struct Lazy {
  std::optional<Variable> weights;
  void build(const Tensor& x) { weights.emplace(x); }  // noted: the creation
  Tensor operator()(const Tensor& x) {
    if (!weights) build(x);
    return x * *weights;
  }
  [[graph::function]] Tensor annotated(const Tensor& x) { return (*this)(x); }
};

template <class T>
Tensor through(const T& x) {
  return Variable(x);  // noted: the creation
}
Tensor with_own_layer(const Tensor& x) {
  Lazy layer;
  return layer(x);  // noted: the call chain
}
Tensor counted() {
  static const Variable count(0);  // noted: the creation
  return count += 1;
}

struct Model {
  std::optional<Variable> first, second;
  std::shared_ptr<Variable> shared;
  std::vector<Variable> all;
  Variable handle{0};
  Lazy layer;
  bool built = false;

  [[graph::function]] void on_every_call(const Tensor& x) {
    const Variable local(x);  // refused: graph-variable-creation
    // says: a new Variable is made on every call, but a graph works on the same ones each time; make it 'static'
    FRESH(x);                                // refused: graph-variable-creation
    through(x);                              // refused: graph-variable-creation
    through(x);                              // refused: graph-variable-creation
    const Eager eager(x);                    // refused: graph-variable-creation
    const Defaulted defaulted;               // refused: graph-variable-creation
    std::make_unique<Eager>(x);              // refused: graph-variable-creation
    first.emplace(x);                        // refused: graph-variable-creation
    second = Variable(x);                    // refused: graph-variable-creation
    shared = std::make_shared<Variable>(x);  // refused: graph-variable-creation
    all.emplace_back(x);                     // refused: graph-variable-creation
    handle = Variable(x);                    // refused: graph-variable-creation
    layer.build(x);                          // refused: graph-variable-creation
    const auto make = [&] {
      return Variable(x);  // refused: graph-variable-creation
    };
    make();
    make();
  }

  [[graph::function]] void under_wrong_guard(const Tensor& x, bool again) {
    if (first) first.emplace(x);            // refused: graph-variable-creation
    if (!first) second.emplace(x);          // refused: graph-variable-creation
    if (!first || again) first.emplace(x);  // refused: graph-variable-creation
    if (!built) first.emplace(x);           // refused: graph-variable-creation
    if (!first) {
      first.emplace(x);
      all.emplace_back(x);  // refused: graph-host-side-effect
    }
    second.reset();   // refused: graph-host-side-effect
    second = handle;  // refused: graph-host-side-effect
    handle = *first;  // refused: graph-host-side-effect
  }

  [[graph::function]] void in_short_lived_holder(const Tensor& x, std::optional<Variable> copy) {
    std::optional<Variable> local;  // noted: the holder
    if (!local) local.emplace(x);   // refused: graph-variable-creation
    // says: 'local' dies with the call, so the Variable that it gets is made again by the next one; keep it in a member
    if (!copy) copy.emplace(x);  // refused: graph-variable-creation
    Lazy own;
    own(x);             // refused: graph-variable-creation
    own.annotated(x);   // refused: graph-variable-creation
    Lazy()(x);          // refused: graph-variable-creation
    with_own_layer(x);  // refused: graph-variable-creation
  }

  [[graph::function]] void under_staged_control(Tensor x) {
    if (!first && x > 0) first.emplace(x);  // refused: graph-variable-creation
    // says: whether this Variable is made would depend on a tensor, but it is made while the graph is built; make it
    while (x > 0) x = layer.annotated(x);  // refused: graph-variable-creation
    if (x > 1) Variable unused(x);         // refused: graph-variable-creation
    if (x < 0) return;                     // noted: the tensor condition
    counted();                             // refused: graph-variable-creation
  }

  // The annotated callees have the errors, and their caller has none.
  [[graph::function]] void calls_refused(const Tensor& x) {
    on_every_call(x);
    in_short_lived_holder(x, first);
    under_staged_control(x);
  }
};
