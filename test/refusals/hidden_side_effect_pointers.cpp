// A helper writes a global through one of an object's pointers, however it got there.
#include <algorithm>
#include <functional>
#include <graph/graph.hpp>
#include <memory>
#include <utility>
#include <vector>
using graph::Tensor;

Tensor total;
std::vector<int> counts;

struct Step {
  Tensor* in;
  Tensor* out;
  void run() const { *out = *in; }  // noted: the write
  Tensor*& output() { return out; }
};
struct Outer {
  Outer(Tensor& in, Tensor& out) : step{&in, &out} {}
  Step step;
};
struct Inheriting : Outer {
  using Outer::Outer;
};
struct Derived : Step {
  Tensor* other;
};
struct Adder {
  Tensor& into;
  void operator()(int n) const { into += n; }
};
struct Base {
  virtual ~Base() = default;
};
struct Counting : Base {
  ~Counting() override { total += 1; }  // noted: the write
};

void aim(Tensor*& pointer) { pointer = &total; }
void run_copy(Step step) { step.run(); }
Step reversed(const Step& step) { return {step.out, step.in}; }

void direct(Tensor x) { Step{&x, &total}.run(); }
void nested(Tensor x) { Outer(x, total).step.run(); }
void in_base(Tensor x) { Derived{{&x, &total}, &x}.run(); }
void by_value(Tensor x) { run_copy({&x, &total}); }
void crossed(Tensor x) { reversed({&total, &x}).run(); }
void swapped(Tensor x) {
  Step step{&total, &x};
  std::swap(step.in, step.out);
  step.run();
}
void aimed(Tensor x) {
  Step step{&x, &x};
  aim(step.out);
  step.run();
}
void through_alias(Tensor x) {
  Step step{&total, &x};
  Tensor*& source = step.in;
  step.output() = source;
  step.run();
}
void through_member_pointer(Tensor x) {
  Step step{&total, &x};
  Tensor* Step::* which = &Step::in;
  *(step.*which) = 0;
}
void through_binding(Tensor x) {
  const auto [in, out] = Step{&x, &total};
  *out = *in;
}
void assigned(Tensor x) {
  Step step{&x, &x};
  step = {&x, &total};
  step.run();
}
void in_vector(Tensor x) {
  std::vector<Step> steps;
  steps.push_back({&x, &total});
  steps[0].run();
}
void in_list() { *std::vector<Tensor*>{&total}.front() = 0; }
void in_unique(Tensor x) { std::make_unique<Step>(&x, &total)->run(); }
void in_shared(Tensor x) {
  const auto step = std::make_shared<Step>(&x, &total);
  step->run();
}
void inherited(Tensor x) { Inheriting(x, total).step.run(); }
void constructed(Tensor x) { std::make_unique<Outer>(x, total)->step.run(); }
void emplaced(Tensor x) {
  std::vector<Outer> all;
  all.emplace_back(x, total).step.run();
}
void only_reads(Tensor x) {
  Inheriting(total, x).step.run();
  std::make_shared<Outer>(total, x)->step.run();
}
void in_function_object() { std::for_each(counts.begin(), counts.end(), Adder{total}); }
void after_copy(const std::vector<int>& from) { *std::find(counts.begin(), counts.end(), from[0]) = 0; }
void drops(std::unique_ptr<Base> object) { object.reset(); }

[[graph::function]] void each_way(const Tensor& x) {
  direct(x);                  // refused: graph-hidden-side-effect
  nested(x);                  // refused: graph-hidden-side-effect
  in_base(x);                 // refused: graph-hidden-side-effect
  by_value(x);                // refused: graph-hidden-side-effect
  crossed(x);                 // refused: graph-hidden-side-effect
  swapped(x);                 // refused: graph-hidden-side-effect
  aimed(x);                   // refused: graph-hidden-side-effect
  through_alias(x);           // refused: graph-hidden-side-effect
  through_member_pointer(x);  // refused: graph-hidden-side-effect
  through_binding(x);         // refused: graph-hidden-side-effect
  assigned(x);                // refused: graph-hidden-side-effect
  in_vector(x);               // refused: graph-hidden-side-effect
  in_list();                  // refused: graph-hidden-side-effect
  in_unique(x);               // refused: graph-hidden-side-effect
  in_shared(x);               // refused: graph-hidden-side-effect
  inherited(x);               // refused: graph-hidden-side-effect
  constructed(x);             // refused: graph-hidden-side-effect
  emplaced(x);                // refused: graph-hidden-side-effect
  only_reads(x);
  in_function_object();  // refused: graph-hidden-side-effect
  after_copy({1});       // refused: graph-hidden-side-effect
  drops(nullptr);        // refused: graph-hidden-side-effect
}

namespace adaptors {

using std::placeholders::_1, std::placeholders::_2;

struct Tally {
  void add(int n) { count += n; }
  int count = 0;
};
Tally tally;
int total = 0;

void bound_reference(int n) {
  std::bind([](int& to, int k) { to += k; }, std::ref(total), n)();
}
void exchanged(int n) {
  const auto add = std::bind([](int k, int& to) { to += k; }, _2, _1);
  add(total, n);
}
void bound_object(int n) { std::bind_front(&Tally::add, &tally)(n); }
void by_mem_fn(int n) { std::mem_fn (&Tally::add)(tally, n); }
void by_invoke(int n) { std::invoke(&Tally::add, tally, n); }
int only_locals(int n) {
  int sum = 0;
  std::bind([](const int& k, int& to) { to += k; }, _2, _1)(sum, total);
  std::bind(&Tally::add, tally, n)();
  return sum;
}

[[graph::function]] int all(int n) {
  bound_reference(n);  // refused: graph-hidden-side-effect
  exchanged(n);        // refused: graph-hidden-side-effect
  bound_object(n);     // refused: graph-hidden-side-effect
  by_mem_fn(n);        // refused: graph-hidden-side-effect
  by_invoke(n);        // refused: graph-hidden-side-effect
  std::bind(&Tally::add, &tally, n)();
  return only_locals(n);
}

}  // namespace adaptors
