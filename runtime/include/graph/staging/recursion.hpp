// Recursion that numbers end, as one loop of the graph. A twin that can call itself starts with
//   if (gl_::stages_recursion(twin, {...})) return gl_::recurse<Result>(twin, parameters...);
// See `trace/control/recursion.cpp`.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>

#include "graph/staging/arrays.hpp"

namespace graph::staging {

/// What the reference and pointer parameters refer to, by their positions among those. See `trace/control/referents.h`.
class Referents {
 public:
  struct Referent {
    Object first;  ///< What the outermost call gives it.
    std::optional<NumberType> number;
    bool is_const;
  };

  explicit Referents(std::uintptr_t twin);
  Referents(const Referents&) = delete;
  Referents& operator=(const Referents&) = delete;
  ~Referents();

  std::size_t add(const Referent& outermost);
  /// Whether calls give it different objects.
  bool is_rebound(std::size_t position) const;

  // Around the twin's body.
  const void* enter_number(std::size_t position);
  void enter_copy(std::size_t position, const void* copy);
  void leave();

  // Around an inner call. Those before it return false if the recursion cannot be a loop.
  /// Whether a pointer to a number is a position in an array, and so is passed as a value.
  bool stays_in_array(std::size_t position, const void* argument, ArrayElement element) const;
  bool pass(std::size_t position, const void* argument);
  /// Once all are passed. Restarts the trace if one has turned out to be rebound.
  bool are_apart() const;
  void take_back();

  struct Record;
  const Record& record() const { return *record_; }

 private:
  Record* record_;  ///< Owned.
};

/// Whether this call goes through `recurse`. Restarts the trace when it finds that the outermost call should.
bool stages_recursion(std::uintptr_t twin, const Definition& definition);
/// What the outermost call gave `run_recursion`. Null in that call itself.
void* recursion_state(std::uintptr_t twin);
/// `body` runs the twin on the parameters that `state` holds, and stores its result there.
void run_recursion(std::uintptr_t twin, void* state, const Referents& referents, Callback<void> body);
/// An inner call. `pass` gives the parameters their values, and returns false if it cannot.
void call_again(std::uintptr_t twin, Callback<bool> pass);
/// Has local strings be buffers, unless they have fallen back.
void open_texts();

template <class T>
void open_length(const T& object) {
  if constexpr (Scattered<T>) {
    has_staged_size(staging::as_sequence(object), ~std::size_t{0});
  } else if constexpr (kIsInstance<T, std::vector>) {
    has_staged_size(Object::of(object), ~std::size_t{0});
  } else if constexpr (std::is_same_v<T, std::string>) {
    open_texts();
  }
}

template <class Parameter>
struct Outermost {
  Referents& referents;
  std::remove_reference_t<Parameter>& argument;
};

/// A parameter, as all the calls share it. With `IsCopyable`, it is a constant reference to what a `Held` can carry.
template <class Parameter, bool IsCopyable>
class Passed;

template <class T>
class Passed<Held<T>, false> {
 public:
  explicit Passed(const Outermost<Held<T>>& first) : value_(first.argument) { staging::open_length(value_.object); }

  bool set(const Held<T>& argument) { return staging::assign(value_.object, argument.object), true; }
  const Held<T>& get() const { return value_; }

 private:
  Held<T> value_;
};

/// Every call must be given the same object.
template <class T>
class Passed<T&, false> {
 public:
  explicit Passed(const Outermost<T&>& first) : object_(__builtin_addressof(first.argument)) {}

  bool set(T& argument) const { return __builtin_addressof(argument) == object_; }
  T& get() const { return *object_; }

 private:
  T* object_;
};

template <Numeric T>
class Passed<T&, false> {
 public:
  explicit Passed(const Outermost<T&>& first)
      : referents_(first.referents),
        position_(referents_.add({Object::of(first.argument), number_type<T>(), std::is_const_v<T>})) {}

  bool set(T& argument) const { return referents_.pass(position_, &argument); }
  T& get() const { return *staging::as_pointer<T>(referents_.enter_number(position_)); }

 private:
  Referents& referents_;
  std::size_t position_;
};

template <class T>
  requires Numeric<T> && MayBeFlat<T>
class Passed<Held<T*>, false> {
 public:
  explicit Passed(const Outermost<Held<T*>>& first)
      : referents_(first.referents),
        position_(referents_.add({{first.argument.object, sizeof(T), nullptr}, number_type<T>(), std::is_const_v<T>})),
        value_(first.argument) {}

  bool set(const Held<T*>& argument) {
    if (!referents_.stays_in_array(position_, argument.object, array_element<T>()))
      return referents_.pass(position_, argument.object);
    return staging::assign(value_.object, argument.object), true;
  }
  const Held<T*>& get() {
    if (!referents_.is_rebound(position_)) return value_;
    return own_.emplace(staging::as_pointer<T>(referents_.enter_number(position_)));
  }

 private:
  Referents& referents_;
  std::size_t position_;
  Held<T*> value_;
  std::optional<Held<T*>> own_;
};

template <class T>
class Passed<const T&, true> {
 public:
  explicit Passed(const Outermost<const T&>& first)
      : referents_(first.referents),
        position_(referents_.add({Object::of(first.argument), std::nullopt, true})),
        first_(first.argument) {
    if (referents_.is_rebound(position_)) staging::open_length(value_.emplace(first_).object);
  }

  bool set(const T& argument) {
    if (!referents_.pass(position_, __builtin_addressof(argument))) return false;
    if (value_) staging::assign(value_->object, argument);
    return true;
  }
  /// The frame keeps the value that it started with, which an inner call overwrites here.
  const T& get() {
    if (!value_) return first_;
    referents_.enter_copy(position_, __builtin_addressof(own_.emplace(*value_).object));
    return own_->object;
  }

 private:
  Referents& referents_;
  std::size_t position_;
  const T& first_;
  std::optional<Held<T>> value_, own_;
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

/// `AreCopyable` has an entry for each parameter.
template <class Result, bool... AreCopyable, class... Parameters>
Staged<Result> recurse(Staged<Result> (*twin)(Parameters...), std::remove_reference_t<Parameters>&... arguments) {
  using Kept = std::conditional_t<std::is_void_v<Result>, bool, Result>;
  struct State {
    Referents& referents;
    std::tuple<Passed<Parameters, AreCopyable>...> parameters;
    Held<Kept> result = staging::blank<Kept>();
  };
  const auto result_in = [](const State& state) -> Staged<Result> {
    if constexpr (!std::is_void_v<Result>) return staging::staged(state.result.object);
  };
  const auto key = reinterpret_cast<std::uintptr_t>(twin);
  if (auto* outer = static_cast<State*>(recursion_state(key))) {
    call_again(key, [&] {
      // None is left out, so that one restart learns of all that are rebound.
      const int failures =
          std::apply([&](auto&... each) { return (0 + ... + !each.set(arguments)); }, outer->parameters);
      return outer->referents.are_apart() && failures == 0;
    });
    outer->referents.take_back();
    return result_in(*outer);
  }
  Referents referents(key);
  State state{referents, decltype(State::parameters)(Outermost<Parameters>{referents, arguments}...)};
  staging::open_length(state.result.object);
  run_recursion(key, &state, referents, [&] {
    const auto run = [&](auto&... each) { return twin(each.get()...); };
    if constexpr (std::is_void_v<Result>) {
      std::apply(run, state.parameters);
    } else {
      staging::assign(state.result.object, staging::hold<Result>(std::apply(run, state.parameters)).object);
    }
    referents.leave();
  });
  return result_in(state);
}

}  // namespace graph::staging
