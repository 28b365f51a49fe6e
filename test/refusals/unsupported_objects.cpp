// The rules' refusals of variables, objects, lambdas and libraries. Each case is named after its entry.
#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <graph/graph.hpp>
#include <memory>
#include <string>
#include <valarray>
#include <variant>
#include <vector>
using graph::print, graph::Tensor;

// clang-format off
struct Later {
  int n;
};
struct Closing {
  int n = 0;
  ~Closing() { print(n); }
};
int target;

// Variables and types

void done(int* n) {
  print(*n);
}
[[graph::function]] void cleanup_attribute() {
  __attribute__((cleanup(done))) int n = 3;  // refused: graph-unsupported
  // says: the 'cleanup' attribute of 'n' cannot be staged
}

[[graph::function]] int hidden_decltype(int first) {
  static int n = first;  // refused: graph-unsupported
  // says: the type of 'n' is asked for by 'decltype(auto)' or in a macro, and would change
  decltype(auto) copy = n;
  return ++copy;
}

int uses_unreachable_variable() {
  static int n = 1;
  return [] [[graph::function]] () { return n; }();  // refused: graph-unsupported
  // says: 'n' cannot be reached from the graph
}

thread_local int own_total = 0;
[[graph::function]] int thread_local_global() {
  return own_total;  // refused: graph-unsupported
  // says: 'own_total' is thread-local, and one trace serves all threads
}

auto [first_half, second_half] = std::pair(1, 2);
[[graph::function]] int odd_name() {
  return first_half;  // refused: graph-unsupported
  // says: 'first_half' cannot be used as a value in a graph function
}

void call_on_host(const std::function<void()>& f) {
  graph::host_call(f);
}
[[graph::function]] void function_object_for_host() {
  call_on_host([] {});  // refused: graph-unsupported
  // says: a 'std::function' that is made here cannot be handed to the host
}

struct WithUnion {
  union {
    int n;
    float x;
  };
};
[[graph::function]] int mixed_union(const WithUnion& u) {
  return u.n;  // refused: graph-unsupported
  // says: the members of this union are not just other names for the numbers of its first one
}

struct Named {
  union {
    float x, red;
  };
};
[[graph::function]] float later_union_member(float red) {
  return Named{.red = red}.x;  // refused: graph-unsupported
  // says: a union cannot be initialised through this later member in a graph function
}

struct SelfMade {
  int n = 1;
  int twice = doubled();
  int doubled() const {
    return 2 * n;
  }
};
[[graph::function]] int object_in_own_initialiser() {
  return SelfMade{}.twice;  // refused: graph-unsupported
  // says: this use of an object in its own member's initialiser cannot be staged
}

[[graph::function]] int thread_local_static() {
  thread_local int n = 0;  // refused: graph-unsupported
  // says: the static local 'n' is thread-local, and a trace serves all threads
  return ++n;
}

[[graph::function]] int odd_static(int first) {
  static int &a = first, b = first;  // refused: graph-unsupported
  // says: the static local 'a' cannot be staged as it is declared
  return a + b;
}

#define DECLARE_STATIC(value) static int n = value;
[[graph::function]] int unreachable_static(int first) {
  DECLARE_STATIC(first)  // refused: graph-unsupported
  // says: the static local 'n' cannot be reached in a macro, or in a template over a lambda
  return n;
}

struct Single {
  int n;
  template <int>
  int get() const {
    return n;
  }
};
template <>
struct std::tuple_size<Single> : std::integral_constant<std::size_t, 1> {};
template <>
struct std::tuple_element<0, Single> : std::type_identity<int> {};
[[graph::function]] int binding_through_get(Single single) {
  auto [n] = single;  // refused: graph-unsupported
  // says: a structured binding through the class's own 'get' cannot be staged
  return n;
}

[[graph::function]] void derived_local_class() {
  struct Derived : Later {};  // refused: graph-unsupported
  // says: a local class with a base or virtual functions cannot be staged
}

auto counting = [n = 0] { return n; };
[[graph::function]] int copies_unreachable_lambda() {
  auto copy = counting;  // refused: graph-unsupported
  // says: this lambda, which is made outside the graph, cannot be followed into it
  return copy();
}

struct {  // refused: graph-unsupported
  // says: cannot be used this way in a graph function
  int n;
} nameless;
[[graph::function]] int unnamed_type() {
  return nameless.n;
}

// Objects

[[graph::function]] int lasting_iterator(std::vector<int>::iterator at) {  // refused: graph-unsupported
  // says: an iterator can be only a local variable of a graph function
  return *at;
}

struct Bits {
  int low : 4;
};
[[graph::function]] int bit_field(const Bits& bits) {
  return bits.low;  // refused: graph-unsupported
  // says: a bit-field cannot be tracked in a graph function
}

[[graph::function]] void made_unique_ptr() {
  std::vector<std::unique_ptr<int>> owners;  // refused: graph-unsupported
  // says: a graph function cannot make or move a 'std::unique_ptr'
}
[[graph::function]] void copied_scoped_object() {
  std::vector<Closing> all;  // refused: graph-unsupported
  // says: 'Closing' has its own destructor or copy operations, which cannot be staged for this object
}
[[graph::function]] void index_iterator(const Tensor& x) {
  auto at = x.begin();  // refused: graph-unsupported
  // says: an iterator of type 'Iterator' cannot be kept in a graph function
}
[[graph::function]] void untracked_type(std::valarray<int> numbers) {}  // refused: graph-unsupported
// says: an object of type 'std::valarray<int>' cannot be tracked in a graph function

struct Unknown;
[[graph::function]] bool incomplete_class(const Unknown* p) {  // refused: graph-unsupported
  // says: 'Unknown' is only declared, so its objects cannot be tracked in a graph function
  return p != nullptr;
}

union Either {
  int n;
  float x;
};
[[graph::function]] void union_class(Either either) {}  // refused: graph-unsupported
// says: 'Either' is a union, so its objects cannot be tracked in a graph function

struct Diamond : virtual Later {};
[[graph::function]] void virtual_base(Diamond diamond) {}  // refused: graph-unsupported
// says: 'Diamond' has a virtual base, so its objects cannot be tracked in a graph function

[[graph::function]] void long_array(int n) {
  int numbers[300] = {n};  // refused: graph-unsupported
  // says: an array of more than 256 computed elements cannot be staged
}

struct Label {
  char text[4];
  int n;
};
[[graph::function]] int array_member_initialiser(int n) {
  return Label{"abc", n}.n;  // refused: graph-unsupported
  // says: this way to initialise an array member cannot be staged
}

struct Started {
  int n = 1;
};
[[graph::function]] void odd_construction() {
  std::pair<Started, int> both;  // refused: graph-unsupported
  // says: a constructor of 'std::pair<Started, int>' cannot be staged
}

struct Refers {
  const int& n;
};
[[graph::function]] int reference_member_to_temporary() {
  return Refers{1}.n;  // refused: graph-unsupported
  // says: a reference member that is bound to a temporary cannot be staged
}

[[graph::function]] void kept_initializer_list() {
  [[maybe_unused]] const std::initializer_list<int> kept = {1, 2};  // refused: graph-unsupported
  // says: a std::initializer_list cannot be kept in a graph function
}

struct Inward {
  int n = 0;
  int* own;
  Inward() : own(&n) {}
};
[[graph::function]] void member_into_own_object() {
  Inward inward;  // refused: graph-unsupported
  // says: a member that refers into its own object cannot be staged
}

struct Abstract {
  int n = 0;
  virtual int get() const = 0;
};
struct Concrete : Abstract {
  Concrete() {}
  int get() const override {
    return n;
  }
};
[[graph::function]] void abstract_base() {
  Concrete concrete;  // refused: graph-unsupported
  // says: an object with an abstract base cannot be made in a graph function
}

struct Sized {
  int n;
  explicit Sized(int size, ...) : n(size) {}
};
[[graph::function]] void odd_constructor() {
  Sized made(1);  // refused: graph-unsupported
  // says: this constructor, 'Sized::Sized', cannot be staged
}

// Lambdas

auto doubling() {
  return [](auto x) { return 2 * x; };
}
[[graph::function]] double odd_closure_result() {
  const auto twice = doubling();  // refused: graph-unsupported
  // says: this lambda cannot be the result of a function in graph code
  return twice(1) + twice(0.5);
}

template <class F>
int result_of(const F& f) {
  return f();
}
struct Defaulted {
  int n = result_of([] { return target; });
};
[[graph::function]] int lambda_in_default() {
  return Defaulted{}.n;  // refused: graph-unsupported
  // says: a lambda in a default argument or initialiser cannot be staged
}

template <class F>
struct Holder {
  F f;
  explicit Holder(F given) : f(given) {
    print("held");
  }
};
[[graph::function]] void odd_lambda_owner() {
  Holder holder([] {});  // refused: graph-unsupported
  // says: an object that holds a lambda cannot be made this way in a graph function
}

template <class F>
const F& passed(const F& f) {
  return f;
}
template <class F>
[[graph::function]] int unnamed_outside_lambda(const F& f) {
  return passed(f)();  // refused: graph-unsupported
  // says: this call of a lambda that was made outside cannot be staged
}
int uses_unnamed_outside_lambda(int n) {
  return unnamed_outside_lambda([n] { return n; });
}

[[graph::function]] void odd_function_target(int (*pointer)()) {
  std::function<int()> f = pointer;  // refused: graph-unsupported
  // says: a 'std::function' of this cannot be staged
}

[[graph::function]] void function_object_method() {
  std::function<int()> f = [] { return 1; }, g;
  f.swap(g);  // refused: graph-unsupported
  // says: cannot be used on a 'std::function' in a graph function
}

// Code for the host

template <class... T>
[[graph::function]] void pack_for_host(T... n) {
  graph::host_call([=] { print(n...); });  // refused: graph-unsupported
  // says: the host's function cannot capture a parameter pack
}
void uses_pack_for_host() {
  pack_for_host(1, 2);
}

[[graph::function]] void function_for_host() {
  const auto one = [] { return 1; };
  print(one());
  graph::host_call([&] { print(one()); });  // refused: graph-unsupported
  // says: the host's function cannot use the function 'one'
}

[[graph::function]] void static_for_host(int first) {
  static int n = first;
  graph::host_call([] { print(n); });  // refused: graph-unsupported
  // says: the static local 'n' cannot be shared with the host's function
}

#define ON_HOST graph::host_call([] {})
[[graph::function]] void unreachable_host_function() {
  ON_HOST;  // refused: graph-unsupported
  // says: the host's function cannot be reached in a macro, an initialiser, or a template over a lambda
}

[[graph::function]] void stateful_host_lambda() {
  auto count = [n = 0]() mutable { print(++n); };  // refused: graph-unsupported
  // says: a lambda with state of its own cannot be kept for the host
  graph::host_call(count);
}

// Libraries

[[graph::function]] void printed_address(const int* p) {
  print(p);  // refused: graph-unsupported
  // says: an address differs between a trace and a run
}

[[graph::function]] Tensor unseen_differentiated(const Tensor& x) {
  return grad(std::negate<>(), x);  // refused: graph-unsupported
  // says: the function that this differentiates cannot be followed
}

[[graph::function]] void kept_iterator(std::vector<int> v) {
  const auto first = v.begin();
  std::stable_sort(first, v.end());  // refused: graph-unsupported
  // says: an iterator that was kept cannot be passed to a library function
}
[[graph::function]] double pointer_to_library(double x) {
  int exponent = 0;
  return std::frexp(x, &exponent);  // refused: graph-unsupported
  // says: a pointer cannot be passed to this library function in a graph function
}
const char* name_of(int& kind) { return kind++ == 0 ? "plain" : "other"; }
[[graph::function]] bool unnamed_counted_text(int kind) {
  return std::string(name_of(kind), 2) == "pl";  // refused: graph-unsupported
  // says: text that is passed with a length cannot be the result of a call here
}
[[graph::function]] void function_to_library(std::deque<int> v) {
  std::erase_if(v, [](int n) { return n > 1; });  // refused: graph-unsupported
  // says: this library function cannot be given a function in a graph function
}
[[graph::function]] void iterators_in_pair(std::vector<int> v) {
  const auto same = std::equal_range(v.begin(), v.end(), 1);
  std::stable_sort(same.first, v.end());  // refused: graph-unsupported
  // says: an iterator that was kept cannot be passed to a library function
}
[[graph::function]] void copies_of_predicate(std::vector<int>& v) {
  const std::function<bool(int)> is_third = [calls = 0](int) mutable { return ++calls == 3; };
  std::remove_if(v.begin(), v.end(), is_third);  // refused: graph-unsupported
}
[[graph::function]] void class_to_library(std::deque<Later> v) {
  std::rotate(v.begin(), v.begin(), v.end());  // refused: graph-unsupported
  // says: this library function cannot make or take an object of the program's own class
  v.resize(2);  // refused: graph-unsupported
}
[[graph::function]] bool odd_library_template_arguments(int n) {
  return std::holds_alternative<decltype(nameless)>(  // refused: graph-unsupported
  // says: these template arguments cannot be staged
      std::variant<int, decltype(nameless)>(n));  // refused: graph-unsupported
      // says: cannot be used this way in a graph function
}
[[graph::function]] long differs_in_trace(const std::shared_ptr<int>& p) {
  return p.use_count();  // refused: graph-unsupported
  // says: 'use_count' differs between a trace and a run
}
struct Tile {
  Tile() : n(target) {}
  int n;
};
struct Board {
  explicit Board(int turn) : tiles{}, moves(turn) {}
  Tile tiles[2][2];
  int moves;
};
[[graph::function]] int array_of_constructed(int turn) {
  return Board(turn).moves;  // refused: graph-unsupported
  // says: has a nested array, or one sized by a template, of objects with their own default constructor
}
// clang-format on
