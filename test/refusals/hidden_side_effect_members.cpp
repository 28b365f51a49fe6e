// A helper writes a member or a capture, which 'this' does not name.
#include <graph/graph.hpp>
#include <memory>
#include <vector>
using graph::Tensor;

struct Optimiser {
  Tensor momentum;
  void step() { momentum *= 0.9; }
};

struct Base {
  int calls = 0;
  void note_call() { ++calls; }
  virtual void hook() {}
  virtual ~Base() = default;
};
struct Derived : Base {
  int hooks = 0;
  void hook() override { ++hooks; }  // noted: the write
};

struct Model : Base {
  Tensor weights;
  Optimiser optimiser;
  std::unique_ptr<Optimiser> spare;
  mutable int reads = 0;

  void decay() { weights *= 0.5; }
  void step_part() { optimiser.step(); }  // noted: the call chain
  void step_spare() const { spare->step(); }
  void count_read() const { ++reads; }
  void in_lambda() {
    [this] { weights = 0; }();
  }
  void operator()() { weights = 1; }
  static void reset(Model& model) { model.weights = 0; }
  static void reset(Model* model) { model->weights = 0; }
  static void halve(Tensor& x) { x /= 2; }

  [[graph::function]] void refused() {
    decay();  // refused: graph-hidden-side-effect
    // says: in 'Model::decay', 'weights' is written
    this->decay();       // refused: graph-hidden-side-effect
    (*this)();           // refused: graph-hidden-side-effect
    reset(*this);        // refused: graph-hidden-side-effect
    reset(this);         // refused: graph-hidden-side-effect
    step_part();         // refused: graph-hidden-side-effect
    step_spare();        // refused: graph-hidden-side-effect
    count_read();        // refused: graph-hidden-side-effect
    in_lambda();         // refused: graph-hidden-side-effect
    note_call();         // refused: graph-hidden-side-effect
    [&] { decay(); }();  // refused: graph-hidden-side-effect
  }

  [[graph::function]] void accepted(Model& other) {
    weights += 1;
    halve(weights);
    optimiser.step();
    spare->step();
    other.decay();
    reset(other);
    [&] { weights = 0; }();
    hook();
    refused();
  }
};

struct Hooked : Derived {
  [[graph::function]] void run() {
    hook();  // refused: graph-hidden-side-effect
  }
};

template <class T>
struct Average {
  T sum;
  void add(const T& x) { sum += x; }  // noted: the write
  [[graph::function]] void observe(const T& x) {
    add(x);  // refused: graph-hidden-side-effect
  }
};

int main() {
  Average<Tensor>().observe(1);
  int trips = 0;
  const auto count = [&] { ++trips; };  // noted: the write
  const auto step = [&] [[graph::function]] (const Tensor& x) {
    trips += 2;
    count();  // refused: graph-hidden-side-effect
    return x;
  };
  step(1);
}
