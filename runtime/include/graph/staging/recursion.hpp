// Recursion that numbers end, as one loop of the graph. A twin that can call itself starts with
//   if (gl_::stages_recursion(twin, {...})) return gl_::recurse<Result>(twin, parameters...);
// See `trace/control/recursion.cpp`.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>

#include "graph/staging/arrays.hpp"

namespace graph::staging {

/// Whether this call goes through `recurse`. Restarts the trace when it finds that the outermost call should.
bool stages_recursion(std::uintptr_t twin, const Definition& definition);
/// What the outermost call gave `run_recursion`. Null in that call itself.
void* recursion_state(std::uintptr_t twin);
/// `body` runs the twin on the parameters that `state` holds, and stores its result there.
void run_recursion(std::uintptr_t twin, void* state, Callback<void> body);
/// An inner call. `pass` gives the parameters their values, and returns false if it cannot.
void call_again(std::uintptr_t twin, Callback<bool> pass);
/// Whether the object is a local that ends with the present call of the innermost recursion.
bool is_of_this_call(const void* object);

template <class T>
void open_length(const T& object) {
  if constexpr (Scattered<T>) {
    has_staged_size(staging::as_sequence(object), ~std::size_t{0});
  } else if constexpr (kIsInstance<T, std::vector>) {
    has_staged_size(Object::of(object), ~std::size_t{0});
  }
}

/// A parameter, as all the calls share it.
template <class Parameter>
class Passed;

template <class T>
class Passed<Held<T>> {
 public:
  explicit Passed(const Held<T>& first) : value_(first) { staging::open_length(value_.object); }

  bool set(const Held<T>& argument) { return staging::assign(value_.object, argument.object), true; }
  const Held<T>& get() const { return value_; }

 private:
  Held<T> value_;
};

/// Every call must be given the same object.
template <class T>
class Passed<T&> {
 public:
  explicit Passed(T& first) : object_(&first) {}

  bool set(T& argument) const { return __builtin_addressof(argument) == object_; }
  T& get() const { return *object_; }

 private:
  T* object_;
};

/// This one may also be given a number of the calling frame's, which nothing can change before the call returns.
template <Numeric T>
class Passed<const T&> {
 public:
  explicit Passed(const T& first) : first_(&first) {}

  bool set(const T& argument) {
    if (&argument == given_ || &argument == first_) {
      staging::at(is_copy_.object) = &argument == first_ ? Number<bool>(false) : was_copy_;
      staging::at(copy_.object) = staging::get(kept_->object);
      return true;
    }
    if (!is_of_this_call(&argument)) return false;
    staging::at(is_copy_.object) = true;
    staging::at(copy_.object) = staging::get(argument);
    return true;
  }

  /// The frame keeps the values that it started with, which an inner call overwrites here.
  const T& get() {
    was_copy_ = staging::get(is_copy_.object);
    kept_.emplace(staging::get(copy_.object));
    const void* const candidates[] = {first_, &kept_->object};
    return *(given_ = &staging::either<const T>(was_copy_.scalar(), candidates));
  }

 private:
  const T *first_, *given_ = nullptr;
  Held<bool> is_copy_;
  Held<T> copy_;
  Number<bool> was_copy_;
  std::optional<Held<T>> kept_;
};

/// A result of any value.
template <class T>
Held<T> blank() {
  if constexpr (std::is_trivially_copyable_v<T>) {
    return Held<T>(__builtin_bit_cast(T, std::array<char, sizeof(T)>{}));
  } else {
    return Held<T>();
  }
}

template <class Result, class... Parameters>
Staged<Result> recurse(Staged<Result> (*twin)(Parameters...), std::remove_reference_t<Parameters>&... arguments) {
  using Kept = std::conditional_t<std::is_void_v<Result>, bool, Result>;
  struct State {
    std::tuple<Passed<Parameters>...> parameters;
    Held<Kept> result = staging::blank<Kept>();
  };
  const auto result_in = [](const State& state) -> Staged<Result> {
    if constexpr (!std::is_void_v<Result>) return staging::staged(state.result.object);
  };
  const auto key = reinterpret_cast<std::uintptr_t>(twin);
  if (auto* outer = static_cast<State*>(recursion_state(key))) {
    call_again(key, [&] {
      return std::apply([&](auto&... each) { return (each.set(arguments) && ...); }, outer->parameters);
    });
    return result_in(*outer);
  }
  State state{std::tuple<Passed<Parameters>...>(arguments...)};
  staging::open_length(state.result.object);
  run_recursion(key, &state, [&] {
    const auto run = [&](auto&... each) { return twin(each.get()...); };
    if constexpr (std::is_void_v<Result>) {
      std::apply(run, state.parameters);
    } else {
      staging::assign(state.result.object, staging::hold<Result>(std::apply(run, state.parameters)).object);
    }
  });
  return result_in(state);
}

}  // namespace graph::staging
