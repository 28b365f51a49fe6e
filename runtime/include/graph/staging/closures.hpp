// Lambdas that are made outside graph functions and passed in. No other code can look into a closure, so the original
// wraps it together with a second copy of its captures, and twins see only those.
//
//   [&a, k](const Tensor& x) { ... }
// becomes
//   gl_::outside<3>([&a, k](const Tensor& x) { ... }, &a, k)
#pragma once

#include <cstdint>
#include <tuple>

#include "graph/staging/object.hpp"

namespace graph::staging {

/// What is captured by reference is a pointer here.
template <int Site, class... Types>
struct Captures {
  std::tuple<Types...> gl_captures;
};

template <class Captured, class Lambda>
struct Closure : Captured, Lambda {};

template <class T>
struct AsTwinsSee {
  using type = T;
};
template <class T>
using Seen = typename AsTwinsSee<T>::type;

template <class Captured, class Lambda>
struct AsTwinsSee<Closure<Captured, Lambda>> : std::type_identity<Captured> {};
template <class T>
struct AsTwinsSee<const T> : std::type_identity<const Seen<T>> {};
template <class T>
struct AsTwinsSee<T*> : std::type_identity<Seen<T>*> {};
template <class T>
struct AsTwinsSee<T&> : std::type_identity<Seen<T>&> {};
template <class T>
struct AsTwinsSee<T&&> : std::type_identity<Seen<T>&&> {};

template <int Site, class Lambda, class... Types>
constexpr Closure<Captures<Site, Seen<Types>...>, Lambda> outside(const Lambda& lambda, Types... captures) {
  return {{std::tuple<Seen<Types>...>(static_cast<Seen<Types>>(captures)...)}, lambda};
}

/// One instantiation of a place, as the original and its twin both spell it.
template <std::uint64_t Place, class... Arguments>
using Instance = Entry<Place, Seen<Arguments>...>;

}  // namespace graph::staging
