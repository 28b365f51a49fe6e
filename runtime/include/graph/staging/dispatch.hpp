// The entry of a graph function: find or make the trace for this call, and run it.
#pragma once

#include <atomic>
#include <initializer_list>
#include <memory>
#include <type_traits>

#include "graph/staging/frame.hpp"
#include "graph/staging/walk.hpp"

namespace graph::staging {

/// One annotated function. A constant-initialised static, so it may be called at any time in a program's life.
class Function {
 public:
  constexpr Function(const char* name, const char* file, int line) : definition{name, file, line} {}

  struct Cache;
  Cache& cache();

  const Definition definition;

 private:
  std::atomic<Cache*> cache_{nullptr};
};

/// An object of the caller's that a call can reach: an argument or a global.
struct Root {
  template <class T>
  Root(const char* root_name, const T& root) : name(root_name), object(Object::of(root)) {}

  const char* name;
  Object object;
};

/// False under `GRAPH_EAGER=1` and `run_eagerly(true)`.
bool as_graph();

/// Makes a global an input of the trace.
void reach(const Root& global);

template <class T>
T& global(const char* name, T& variable) {
  reach({name, variable});
  return variable;
}

/// Makes the leaves of a traced result the graph's results.
void set_result(Object result);

/// One run of a graph. Writes to the caller's state have landed when its constructor returns or throws.
class Call {
 public:
  /// `trace` runs the twin and returns an object with the structure of its result.
  Call(Function& function, std::initializer_list<Root> arguments, Callback<std::shared_ptr<const void>> trace);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  const void* prototype() const;
  /// Moves the results into the leaves of a copy of the prototype.
  void deliver(Object result);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

template <class Result, class Twin>
Result call(Function& function, std::initializer_list<Root> arguments, const Twin& twin) {
  Call run(function, arguments, [&]() -> std::shared_ptr<const void> {
    if constexpr (std::is_void_v<Result>) {
      twin();
      return nullptr;
    } else {
      const Held<Result> result = hold<Result>(twin());
      set_result(Object::of(result.object));
      return std::make_shared<Result>(result.object);
    }
  });
  if constexpr (!std::is_void_v<Result>) {
    Result result = *static_cast<const Result*>(run.prototype());
    run.deliver(Object::of(result));
    return result;
  }
}

template <int>
struct Entry {};

/// How a graph function gets to its twin, which is written at the end of the file. There, every type and global that
/// the function can reach has been declared, and there compilers instantiate this.
template <class Twins, int Number, class Result, class... Arguments>
Result enter(Function& function, Arguments&... arguments) {
  return Twins::enter(Entry<Number>{}, function, arguments...);
}

}  // namespace graph::staging
