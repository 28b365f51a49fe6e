// What `graph::trace` compares to tell a graph function from a wrapper around it, whose own work a graph would lack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <typeinfo>

namespace graph::detail {

struct Callable {
  bool has_code = false;
  std::uintptr_t code = 0;               ///< A function's address, or a virtual method's place in its table.
  const void* object = nullptr;          ///< Whose table that is.
  const std::type_info* type = nullptr;  ///< Of a function object.
};

/// Null without RTTI.
template <class T>
constexpr const std::type_info* type_info_of() {
#if defined(__cpp_rtti)
  return &typeid(T);
#else
  return nullptr;
#endif
}

/// A pointer to a function or to a method starts with its code.
inline std::uintptr_t word_at(const void* address, std::size_t position = 0) {
  std::uintptr_t word = 0;
  __builtin_memcpy(&word, static_cast<const char*>(address) + position * sizeof word, sizeof word);
  return word;
}

/// The whole object that a method's first argument stands for, if it has virtual methods.
template <class T>
const void* polymorphic_object([[maybe_unused]] const T& object) {
  if constexpr (std::is_polymorphic_v<T>) {
    return dynamic_cast<const void*>(__builtin_addressof(object));
  } else if constexpr (std::is_pointer_v<T> && std::is_polymorphic_v<std::remove_pointer_t<T>>) {
    return dynamic_cast<const void*>(object);
  } else if constexpr (requires { typename T::element_type; } || requires { typename T::type; }) {
    if constexpr (requires { object.get(); }) return detail::polymorphic_object(object.get());
  }
  return nullptr;
}

/// The function in the result of `std::bind`, which is its first member.
template <class Inner, class... Bound, template <class> class Binder>
const Inner& bound_function(const Binder<Inner(Bound...)>& binder) {
  return *reinterpret_cast<const Inner*>(__builtin_addressof(binder));
}

/// Wrappers are told by their members, so that no program needs <functional> for this.
template <class F>
Callable callable_of(const F& f, [[maybe_unused]] const void* object) {
  if constexpr (std::is_function_v<F>) {
    return detail::callable_of(&f, object);
  } else if constexpr (std::is_pointer_v<F> || std::is_member_pointer_v<F>) {
    return {true, word_at(static_cast<const void*>(&f)), object};
  } else if constexpr (requires { f.target_type(); }) {
#if defined(_LIBCPP_VERSION)
    constexpr std::size_t kTarget = 1;
#else
    constexpr std::size_t kTarget = 0;
#endif
    const char kind = f.target_type().name()[0];
    const bool is_pointer = kind == 'P' || kind == 'M';
    return {is_pointer, is_pointer ? word_at(&f, kTarget) : 0, object, &f.target_type()};
  } else if constexpr (requires { requires std::is_same_v<decltype(f.get()), typename F::type&>; }) {
    return detail::callable_of(f.get(), object);
  } else if constexpr (requires { detail::bound_function(f); }) {
    return detail::callable_of(detail::bound_function(f), object);
  } else if constexpr (requires { &F::operator(); }) {
    const auto call = &F::operator();
    return {true, word_at(static_cast<const void*>(&call)), detail::polymorphic_object(f), type_info_of<F>()};
  } else {
    return {.type = type_info_of<F>()};
  }
}

}  // namespace graph::detail
