// The entry of a graph function: find or make the trace for this call, and run it.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "graph/detail/callable.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/object.hpp"

namespace graph::staging {

/// Runs a trace that needs no more than its arguments' elements, and gives no more than a result.
struct Shortcut {
  /// Fills the leaves of a copy of the prototype.
  void run(std::initializer_list<Root> arguments, const void* result) const;

  const void* prototype = nullptr;  ///< An object with the result's structure.
};

/// One annotated function. A constant-initialised static, so it may be called at any time in a program's life.
class Function {
 public:
  constexpr Function(const char* name, const char* file, int line, const std::type_info* local_class = nullptr)
      : definition{name, file, line, local_class} {}

  struct Cache;
  Cache& cache();
  /// Null unless the latest trace has one, and serves these arguments.
  const Shortcut* shortcut(std::initializer_list<Root> arguments);

  const Definition definition;

 private:
  Cache* cache_ = nullptr;  ///< Used atomically.
};

/// Lasts for one call of a graph function. It says which way the call goes, and times it for a profile.
class Visit {
 public:
  struct ProfiledCall;

  explicit Visit(const Function& function);
  /// For a `constexpr` function, which gives null while it is evaluated as a constant.
  constexpr explicit Visit(const Function* function) : runs_graph_(function != nullptr) {
    if (function != nullptr) begin(*function);
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  constexpr ~Visit() {
    if (profiled_ != nullptr) end();
  }

  /// False under `GRAPH_EAGER=1` and `run_eagerly(true)`.
  constexpr bool runs_graph() const { return runs_graph_; }

 private:
  void begin(const Function& function);
  void end() noexcept;

  ProfiledCall* profiled_ = nullptr;
  bool runs_graph_ = true;
};

/// Tells `graph::trace` of one callable that is the function being traced.
void identify(const detail::Callable& own);

template <class Pointer>
void identify_code(Pointer pointer, const void* object) {
  identify(detail::callable_of(pointer, object));
}

/// Makes the leaves of a traced result the graph's results.
void set_result(const Copyable& result);

/// One run of a graph. Writes to the caller's state have landed when its constructor returns or throws, and what it has
/// moved from is empty when it ends.
class Call {
 public:
  /// `trace` runs the twin, and sets its result.
  Call(Function& function, std::initializer_list<Root> arguments, const Callback<void>& trace);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// An object with the result's structure.
  const void* prototype() const;
  /// Moves the results into the leaves of a copy of the prototype, and the caller's buffers that it takes into it.
  void deliver(const Object& result);

 private:
  struct State;
  State* state_;
};

// Each way is a function of its own, so that every compiler builds the result in the caller's memory.

template <class Result>
Result result_of(const Shortcut& shortcut, std::initializer_list<Root> arguments) {
  Result result = *static_cast<const Result*>(shortcut.prototype);
  shortcut.run(arguments, __builtin_addressof(result));
  return result;
}

template <class Result>
Result result_of(Call&& run) {
  Result result = *static_cast<const Result*>(run.prototype());
  run.deliver(Object::of(result));
  return result;
}

template <class Result, class Twin>
Result call(Function& function, std::initializer_list<Root> arguments, const Twin& twin) {
  if constexpr (std::is_reference_v<Result>) {
    return static_cast<Result>(*staging::call<std::remove_reference_t<Result>*>(
        function, arguments, [&] { return __builtin_addressof(twin()); }));
  } else if constexpr (std::is_void_v<Result>) {
    const Call run(function, arguments, [&] { twin(); });
  } else {
    if (const Shortcut* shortcut = function.shortcut(arguments))
      return staging::result_of<Result>(*shortcut, arguments);
    return staging::result_of<Result>(Call(function, arguments, [&] {
      // A copy would have neither the result's buffers nor their capacity.
      if constexpr (std::is_same_v<decltype(twin()), Held<Result>>) {
        set_result(Copyable::of(twin().object));
      } else {
        set_result(Copyable::of(staging::hold<Result>(twin()).object));
      }
    }));
  }
}

/// The graph function's own argument at this position, before its twin's frame. Null in a twin that another calls.
const void* outermost_argument(std::size_t position);

/// A parameter that the function only reads. The call's own needs no copy, which would fix all of its structure.
template <class T>
T& read_in_place(T& parameter, std::size_t position) {
  const void* own = outermost_argument(position);
  return own != nullptr ? *static_cast<T*>(const_cast<void*>(own)) : parameter;
}

/// For an instantiation of a template that only other twins can call.
[[noreturn]] void fail_to_enter(const Function& function);

/// Twins know nothing of `__restrict`.
template <class T>
struct Unrestricted : std::type_identity<T> {};
template <class T>
struct Unrestricted<T* __restrict> : std::type_identity<T*> {};
template <class T>
struct Unrestricted<T* const __restrict> : std::type_identity<T* const> {};

/// How a graph function gets to its twin, which is written at the end of the file. There, every type and global that
/// the function can reach has been declared, and there compilers instantiate this.
template <class Twins, class Instance, class Result, class... Arguments>
Result enter(Function& function, Arguments&... arguments) {
  if constexpr (requires { Twins::has_entry(Instance{}); }) {
    return Twins::enter(Instance{}, function, const_cast<typename Unrestricted<Arguments>::type&>(arguments)...);
  } else {
    fail_to_enter(function);
  }
}

/// The result type of one instantiation of a template whose result is deduced.
template <class Instance, class Result>
struct Gives {
  static std::type_identity<Result> of(Instance);
};

template <class... Instances>
struct Results : Instances... {
  using Instances::of...;
};

template <class Instance, class... Instances>
using ResultOf = typename decltype(Results<Instances...>::of(Instance{}))::type;

}  // namespace graph::staging
