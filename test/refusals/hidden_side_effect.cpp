// A helper writes a global or a static, in each of the ways that C++ has.
#include <algorithm>
#include <array>
#include <functional>
#include <graph/graph.hpp>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>
using graph::Tensor;

Tensor total;
int count;
double table[4];
std::vector<Tensor> layers;
std::map<int, Tensor> by_key;
std::unique_ptr<Tensor> owned;
std::shared_ptr<Tensor> shared;
std::optional<Tensor> maybe;
std::pair<Tensor, int> both;
Tensor* aimed;
struct Stats {
  Tensor mean;
  void clear() { mean = 0; }
  static inline int made;
} stats;

#define TICK() ++count

Tensor& current() { return total; }
Tensor& larger(Tensor& a, Tensor& b) { return a.size() > b.size() ? a : b; }
void add_to(Tensor& into) { into += 1; }
void aim(Tensor*& pointer) { pointer = &total; }
struct View {
  explicit View(Tensor& target) : target(target) {}
  Tensor& target;
};

void assigns() { total = 1; }  // noted: the write
void in_macro() { TICK(); }    // noted: the write
void element() { total[0][1] += 1; }
void window() { total.at(0, 1, 2) = 0; }
void swaps_elements(Tensor x) { swap(x[0], total[0]); }
void swaps(Tensor x) { std::swap(x, total); }
int exchanges() { return std::exchange(count, 0); }
void ties(int n) { std::tie(n, count) = std::pair(1, 2); }
void array_element() { table[1] = 2; }
void vector_element() { layers.back() *= 2; }
void map_element() { by_key.at(1) = 2; }
void through_unique() { *owned += 1; }
void through_shared() { *shared += 1; }
void through_optional() { *maybe += 1; }
void through_global_pointer() { *aimed += 1; }
void through_get() { std::get<1>(both) = 1; }
void through_returned() { current() += 1; }
void through_chosen(Tensor x) { larger(x, total) = 0; }
void through_conditional(bool first, int n) { (first ? n : count) = 0; }
void through_parameter() { add_to(total); }
void through_method() { stats.clear(); }
void whole_struct() { stats = Stats{}; }
void static_member() { Stats::made++; }
void fills() { std::fill(layers.begin(), layers.end(), 0); }
void copies(const std::array<double, 4>& from) { std::copy(from.begin(), from.end(), table); }
void sorts() { std::ranges::sort(table); }
Tensor moves() { return std::move(total); }
void invokes() { std::invoke(add_to, total); }
void for_each() {
  std::for_each(layers.begin(), layers.end(), [](Tensor& layer) { layer += 1; });
}
void through_pointer() {
  Tensor* pointer = nullptr;
  aim(pointer);
  *pointer = 0;
}
void through_loop() {
  for (Tensor& layer : layers) layer += 1;
}
void through_list_of_pointers(Tensor x) {
  for (Tensor* each : {&x, &total}) *each = 0;
}
void through_binding() {
  auto& [tensor, number] = both;
  number = 1;
}
void through_span() {
  const std::span<double> view(table);
  view[0] = 1;
}
void through_wrapper() { std::ref(count).get() = 1; }
void through_struct() {
  const View view(total);
  view.target = 0;
}
void through_capture() {
  int* pointer = &count;
  [pointer] { ++*pointer; }();
}
void through_generic_lambda() {
  [&alias = total](auto amount) { alias += amount; }(1);
}
template <class T>
void in_template(T amount) {
  static T sum;
  sum += amount;  // noted: the write
}
void ping(int n);
void pong(int n) {
  if (n > 0) ping(n - 1);
}
void ping(int n) {
  pong(n);
  count = n;
}
int next() { return ++count; }
int with_default(int n = next()) { return n; }
struct Counted {
  Counted() { ++count; }
};
struct Leaving {
  ~Leaving() { --count; }
};

[[graph::function]] void each_way(const Tensor& x) {
  assigns();  // refused: graph-hidden-side-effect
  // says: in 'assigns', 'total' is written, which outlives the graph function and is not named at its call; write it
  in_macro();                    // refused: graph-hidden-side-effect
  element();                     // refused: graph-hidden-side-effect
  window();                      // refused: graph-hidden-side-effect
  swaps_elements(x);             // refused: graph-hidden-side-effect
  swaps(x);                      // refused: graph-hidden-side-effect
  exchanges();                   // refused: graph-hidden-side-effect
  ties(1);                       // refused: graph-hidden-side-effect
  array_element();               // refused: graph-hidden-side-effect
  vector_element();              // refused: graph-hidden-side-effect
  map_element();                 // refused: graph-hidden-side-effect
  through_unique();              // refused: graph-hidden-side-effect
  through_shared();              // refused: graph-hidden-side-effect
  through_optional();            // refused: graph-hidden-side-effect
  through_global_pointer();      // refused: graph-hidden-side-effect
  through_get();                 // refused: graph-hidden-side-effect
  through_returned();            // refused: graph-hidden-side-effect
  through_chosen(x);             // refused: graph-hidden-side-effect
  through_conditional(true, 1);  // refused: graph-hidden-side-effect
  through_parameter();           // refused: graph-hidden-side-effect
  through_method();              // refused: graph-hidden-side-effect
  whole_struct();                // refused: graph-hidden-side-effect
  static_member();               // refused: graph-hidden-side-effect
  fills();                       // refused: graph-hidden-side-effect
  copies({});                    // refused: graph-hidden-side-effect
  sorts();                       // refused: graph-hidden-side-effect
  moves();                       // refused: graph-hidden-side-effect
  invokes();                     // refused: graph-hidden-side-effect
  for_each();                    // refused: graph-hidden-side-effect
  through_pointer();             // refused: graph-hidden-side-effect
  through_loop();                // refused: graph-hidden-side-effect
  through_list_of_pointers(x);   // refused: graph-hidden-side-effect
  through_binding();             // refused: graph-hidden-side-effect
  through_span();                // refused: graph-hidden-side-effect
  through_wrapper();             // refused: graph-hidden-side-effect
  through_struct();              // refused: graph-hidden-side-effect
  through_capture();             // refused: graph-hidden-side-effect
  through_generic_lambda();      // refused: graph-hidden-side-effect
  in_template(x);                // refused: graph-hidden-side-effect
  pong(3);                       // refused: graph-hidden-side-effect
  with_default();                // refused: graph-hidden-side-effect
  const Counted counted;         // refused: graph-hidden-side-effect
  const Leaving leaving;         // refused: graph-hidden-side-effect
  std::make_unique<Counted>();   // refused: graph-hidden-side-effect
}

[[graph::function]] void in_own_lambda() {
  const auto reset = [] {
    assigns();  // refused: graph-hidden-side-effect
  };
  reset();
}

// The annotated callee has the error, and its caller has none.
[[graph::function]] void calls_refused() { in_own_lambda(); }
