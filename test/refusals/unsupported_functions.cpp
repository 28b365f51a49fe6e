// The rules' refusals of functions, statements and expressions. Each case is named after its entry.
#include <chrono>
#include <graph/graph.hpp>
#include <source_location>
#include <string>
#include <vector>
using graph::print, graph::Tensor;

// clang-format off
// Functions and calls

template <class T>
[[graph::function]] auto undeduced_result(T x) {  // refused: graph-unsupported
  // says: this graph function's result type cannot be deduced
  return x;
}
struct Later {
  int n;
};
int uses_undeduced_result() {
  return undeduced_result(Later{1}).n;
}

template <template <class...> class Container>
[[graph::function]] int odd_template_argument() {  // refused: graph-unsupported
  // says: a template argument of this graph function cannot be staged
  return 1;
}
int uses_odd_template_argument() {
  return odd_template_argument<std::vector>();
}

[[graph::function]] consteval int annotated_consteval() {  // refused: graph-unsupported
  // says: a graph function cannot be 'consteval'
  return 1;
}
[[graph::function]] int annotated_variadic(int n, ...) {  // refused: graph-unsupported
  // says: a graph function cannot take '...'
  return n;
}
[[graph::function]] void annotated_without_body() try {  // refused: graph-unsupported
  // says: a graph function needs a plain body in braces
} catch (...) {
}
[[graph::function]] const char* shared_result() {  // refused: graph-unsupported
  // says: a graph function cannot return a smart pointer, an iterator, a function or a view of text
  return "text";
}

int variadic(int n, ...) {
  return n;
}
[[graph::function]] int variadic_call() {
  return variadic(1, 2);  // refused: graph-unsupported
  // says: a function that takes '...' cannot be staged
}

[[graph::function]] bool generic_lambda_address() {
  int (*pointer)(int) = [](auto n) { return n; };  // refused: graph-unsupported
  // says: a generic lambda cannot be turned into a function pointer here
  return pointer != nullptr;
}

struct Closing {
  int n = 0;
  ~Closing() {
    print(n);
  }
};
[[graph::function]] void destructor_call(Closing& c) {
  c.~Closing();  // refused: graph-unsupported
  // says: an explicit call of a destructor cannot be staged
}

struct ClosedElsewhere {
  [[graph::pure]] ~ClosedElsewhere();
};
[[graph::function]] void unseen_body() {
  ClosedElsewhere closed;  // refused: graph-unsupported
  // says: the body of 'ClosedElsewhere::~ClosedElsewhere' cannot be seen
}

[[graph::function]] bool odd_function_address() {
  struct Local {
    static int one() {
      return 1;
    }
  };
  int (*pointer)() = &Local::one;  // refused: graph-unsupported
  // says: 'Local::one' cannot be called through a pointer in a graph function
  return pointer != nullptr;
}

long counted(long n, ...) {
  return n;
}
long (*const kCounted)(long, ...) = counted;
[[graph::function]] long odd_pointer_call() {
  return kCounted(1);  // refused: graph-unsupported
  // says: a call through this kind of pointer cannot be staged
}

__attribute__((weak)) int replaceable() {
  return 1;
}
[[graph::function]] int weak_function() {
  return replaceable();  // refused: graph-unsupported
  // says: 'replaceable' is weak, so the linker may choose another body than this one
}

__attribute__((target("default"))) int lanes() {
  return 1;
}
__attribute__((target("avx2"))) int lanes() {
  return 4;
}
[[graph::function]] int function_versions() {
  return lanes();  // refused: graph-unsupported
  // says: 'lanes' has a body for each of several processors
}

// Statements

[[graph::function]] int nested_case_label(int n) {
  switch (n) {
    case 0: {
      case 1:  // refused: graph-unsupported
      // says: a case label inside another statement cannot be staged
        return 1;
    }
  }
  return 0;
}

[[graph::function]] int odd_statement(int n) {
  try {  // refused: graph-unsupported
    // says: 'try' cannot be staged as a statement
    ++n;
  } catch (...) {
  }
  return n;
}

#define IF4  \
  if (n)     \
    if (n)   \
      if (n) \
        if (n)
#define IF16 IF4 IF4 IF4 IF4
[[graph::function]] void deep_nesting(int& n) {
  IF16 IF16 IF16 n = 0;  // refused: graph-unsupported
  // says: control flow nests more than 40 deep
}

[[graph::function]] int if_consteval() {
  if consteval {  // refused: graph-unsupported
    // says: 'if consteval' cannot be staged
    return 1;
  }
  return 2;
}

[[graph::function]] void variable_of_earlier_case(int& n) {
  switch (n) {
    case 0:
      int k;
      break;
    case 1:
      k = 1;  // refused: graph-unsupported
      // says: 'k' is declared in an earlier case
  }
}

[[graph::function]] void variable_in_for_condition(int& n) {
  for (; int& k = n; --k) print(k);  // refused: graph-unsupported
  // says: a 'for' whose step uses a reference or an object from its condition cannot be staged
}

[[graph::function]] void odd_range(std::vector<bool>& bits) {
  for (auto bit : bits) print(1);  // refused: graph-unsupported
  // says: a loop over this kind of range cannot be staged
}

[[graph::function]] void rethrow() {
  throw;  // refused: graph-unsupported
  // says: a rethrow cannot be staged
}

// Expressions

[[graph::function]] int odd_expression(int n) {
  return n ?: 1;  // refused: graph-unsupported
  // says: '?:' without a middle operand cannot be staged as part of an expression
}

[[graph::function]] void odd_arithmetic(int n) {
  n += 1.0L;  // refused: graph-unsupported
  // says: arithmetic on 'long double' cannot be staged
}
[[graph::function]] void odd_pointer() {
  struct Local {
    void method() {}
  };
  (void)&Local::method;  // refused: graph-unsupported
  // says: this kind of pointer cannot be staged
}
[[graph::function]] void wide_duration(std::chrono::milliseconds time) {
  using namespace std::chrono_literals;
  (void)(time + 0.5s);  // refused: graph-unsupported
  // says: this literal counts in 'long double', so it can only be compared or converted
}
[[graph::function]] double odd_number_conversion(int n) {
  return static_cast<long double>(n);  // refused: graph-unsupported
  // says: a conversion to or from this number type cannot be staged
}
[[graph::function]] void dropped_const(const int& n) {
  const_cast<int&>(n) = 1;  // refused: graph-unsupported
  // says: casting away 'const' cannot be staged
}
[[graph::function]] long odd_conversion(int* p) {
  return reinterpret_cast<long>(p);  // refused: graph-unsupported
  // says: this conversion to 'long' cannot be staged
}

const int& same(const int& n) {
  return n;
}
[[graph::function]] const int* chosen_temporary(bool first, const int& n) {
  return &(first ? same(1) : n);  // refused: graph-unsupported
  // says: a reference that '?:' chooses from temporaries cannot be staged
}

[[graph::function]] int prefixed_string() {
  return L"text"[0];  // refused: graph-unsupported
  // says: only ordinary string literals are staged
}

struct Chain {
  int n = 0;
  Chain& next() {
    return *this;
  }
};
#define NEXT8 .next().next().next().next().next().next().next().next()
#define NEXT64 NEXT8 NEXT8 NEXT8 NEXT8 NEXT8 NEXT8 NEXT8 NEXT8
[[graph::function]] void deep_expression(Chain& chain) {  // refused: graph-unsupported
  // says: an expression in this function nests too deep for the compiler once it is staged
  chain NEXT64 NEXT64;
}

struct Located {
  std::string where;
  Located(std::source_location at = std::source_location::current())
      : where(at.function_name()) {}
};
[[graph::function]] void current_location() {
  throw Located();  // refused: graph-unsupported
  // says: a graph cannot tell what the compiler would put in a 'std::source_location'
}

#define WHERE __func__
[[graph::function]] void unreachable_function_name() {
  static std::string name = WHERE;  // refused: graph-unsupported
  // says: the function's name cannot be kept in a macro, an initialiser, a lambda or a 'constexpr' function here
  print(name);
  graph::host_call([] { print(__PRETTY_FUNCTION__); });  // refused: graph-unsupported
}

struct Phase {
  constexpr Phase() : code(std::is_constant_evaluated() ? 1 : 2) {}
  int code;
};
[[graph::function]] void constant_evaluation() {
  constexpr Phase phase;  // refused: graph-unsupported
  // says: the value of 'phase' depends on 'std::is_constant_evaluated', which is false in graph code
  print(phase.code);
}
// clang-format on
