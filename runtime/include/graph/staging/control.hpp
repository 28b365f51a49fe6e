// Control flow while tracing. Each construct decides by its condition: a known one runs natively, a staged one builds
// a region. A piece of code is a lambda that returns true when all its paths have left by `break`, `continue`, `return`
// or `throw`, and so does each construct: `if (if_(...)) return true;` keeps later declarations in their scope.
#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "graph/staging/held.hpp"
#include "graph/staging/number.hpp"

namespace graph::staging {

/// A reference to a lambda.
template <class Result, class... Arguments>
class Callback {
 public:
  template <class F>
    requires(!std::is_same_v<F, Callback>)
  Callback(const F& function) : context_(&function), call_(call<F>) {}

  Result operator()(Arguments... arguments) const { return call_(context_, std::forward<Arguments>(arguments)...); }

  /// The same for every reference to lambdas of one type.
  std::uintptr_t identity() const { return reinterpret_cast<std::uintptr_t>(call_); }

 private:
  template <class F>
  static Result call(const void* context, Arguments... arguments) {
    return (*static_cast<const F*>(context))(static_cast<Arguments&&>(arguments)...);
  }

  const void* context_;
  Result (*call_)(const void*, Arguments...);
};

using Code = Callback<bool>;
using Condition = Callback<Number<bool>>;

/// Where a loop is written. The number tells it from others on its line.
struct Site {
  int line;
  int ordinal;
};

/// Sets the line of the nodes and errors that follow.
void line(int number);

/// `Line(7)(expression)` puts one operation of a longer statement on a line of its own.
class Line {
 public:
  explicit Line(int number);

  template <class T>
  T operator()(T&& value) const {
    line(outer_);
    return std::forward<T>(value);
  }
  /// For `x[i]`, which would lose its place in `x` if it were moved.
  template <class T>
  T&& in_place(T&& value) const {
    line(outer_);
    return std::forward<T>(value);
  }

 private:
  int outer_;
};

bool if_(const Number<bool>& condition, Code then_code);
bool if_(const Number<bool>& condition, Code then_code, Code else_code);
Number<bool> and_(const Number<bool>& left, Condition right);
Number<bool> or_(const Number<bool>& left, Condition right);

bool while_(Site site, Condition condition, Code body);
bool do_(Site site, Code body, Condition condition);
bool for_(Site site, Condition condition, Callback<void> step, Code body);
/// A loop that the host runs, whatever its body does.
bool unrolled(Site site, Callback<bool> more, Callback<void> step, Code body);

bool loop_over(Site site, const Tensor& tensor, Callback<bool, Tensor> body);
bool loop_over(Site site, const TensorList& list, Callback<bool, Tensor> body);
bool loop_over(Site site, const Range& range, Callback<bool, Tensor> body);

template <class Container, class Body>
bool for_each_on_host(Site site, Container& container, const Body& body) {
  auto next = std::begin(container);
  const auto end = std::end(container);
  // A move or a swap that an iterator could not follow is then refused.
  const auto position = [&] {
    if constexpr (requires { typename decltype(next)::iterator_category; }) {
      return Object::of(next);
    } else {
      return Object::unread(next);
    }
  };
  const Registration known(Copyable{position()});
  const auto has_more = [&] {
    // A loop over a map sees what a host call has put in meanwhile.
    if constexpr (requires { typename Container::key_type; }) read_structure(Object::of(container));
    return next != end;
  };
  return staging::unrolled(site, has_more, [&] { ++next; }, [&] { return body(*next); });
}

/// An arm of an `else if` chain, or the statements of a `switch` from one run of labels to the next.
struct Case {
  Condition matches;
  Code code;
  bool is_default = false;
};
/// A chain as a list, since compilers limit how deep brackets nest.
bool if_chain(std::initializer_list<Case> arms);
bool switch_(std::initializer_list<Case> cases);

bool break_();
bool continue_();

/// Leaves an expression whose every path has failed.
[[noreturn]] void end_path();
/// A copy of a lambda that does not return, which the runtime takes over. <functional> would slow every compilation.
struct Ending {
  template <class F>
  Ending(F function)
      : context(new F(std::move(function))),
        run([](const void* own) { (*static_cast<const F*>(own))(); }),
        destroy([](const void* own) { delete static_cast<const F*>(own); }) {}

  const void* context;
  void (*run)(const void*);
  void (*destroy)(const void*);
};

/// Ends this path of the graph: a run that gets here runs the destructors, and then `ending`.
[[noreturn]] void fail(Ending ending);
/// The same without the destructors.
[[noreturn]] void halt(Ending ending);

template <class Exception>
[[noreturn]] void throw_(Exception exception) {
  staging::fail([exception = std::move(exception)] { throw Exception(exception); });
}

/// A call that ends the program, as that of a failed `assert`.
template <class Function, class... Arguments>
[[noreturn]] void end_with(Function* function, Arguments... arguments) {
  staging::halt([=] { function(arguments...); });
}

}  // namespace graph::staging
