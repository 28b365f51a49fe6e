// Lambdas that are made outside graph functions and passed in. No other code can look into a closure, so the original
// wraps it together with a second copy of its captures, and twins see only those.
//
//   [&a, k](const Tensor& x) { ... }
// becomes
//   gl_::outside<3>([&a, k](const Tensor& x) { ... }, &a, k)
//
// Where two copies could come to differ, as with a `mutable` member, the lambda refers to the wrapper's copy instead:
//   gl_::outside_once<3>([&](const Noise& gl_capture0) { return [&n = gl_capture0] { ... }; }, n)
#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "graph/staging/object.hpp"

// The user's own calls get these types as arguments, and must find no more functions by argument-dependent lookup than
// with the bare lambda. So this namespace has none, and the wrappers are nested classes, which hide template arguments.
namespace graph::staging::closures {

/// What is captured by reference is a pointer here.
template <int Site, class... Types>
struct Captures {
  std::tuple<Types...> gl_captures;
};

template <class Captured, class Lambda>
struct WithCopy {
  struct Closure : Captured, Lambda {
    using gl_Self = Closure;
    using gl_Captured = Captured;
  };
};

template <class Captured, class Factory, class Lambda>
struct WithOnlyCopy {
  /// Its lambda refers to `gl_captures`, so each copy makes its lambda anew.
  class Closure : public Captured, public Lambda {
   public:
    using gl_Self = Closure;
    using gl_Captured = Captured;

    template <class... Types>
    explicit Closure(const Factory& factory, const Types&... captures)
        : Captured{decltype(Captured::gl_captures)(captures...)},
          Lambda(gl_make(factory, *this)),
          gl_factory_(factory) {}
    Closure(const Closure& other)
        : Captured(other), Lambda(gl_make(other.gl_factory_, *this)), gl_factory_(other.gl_factory_) {}
    Closure(Closure&& other) noexcept(std::is_nothrow_move_constructible_v<Captured>)
        : Captured(static_cast<Captured&&>(other)),
          Lambda(gl_make(other.gl_factory_, *this)),
          gl_factory_(other.gl_factory_) {}

   private:
    static Lambda gl_make(const Factory& factory, const Captured& captured) {
      return std::apply(factory, captured.gl_captures);
    }

    Factory gl_factory_;
  };
};

}  // namespace graph::staging::closures

namespace graph::staging {

using closures::Captures;

template <class T>
struct AsTwinsSee {
  using type = T;
};
template <class T>
using Seen = typename AsTwinsSee<T>::type;

template <class T>
  requires std::is_same_v<T, typename T::gl_Self>
struct AsTwinsSee<T> : std::type_identity<typename T::gl_Captured> {};
template <class T>
struct AsTwinsSee<const T> : std::type_identity<const Seen<T>> {};
template <class T>
struct AsTwinsSee<T*> : std::type_identity<Seen<T>*> {};
template <class T>
struct AsTwinsSee<T&> : std::type_identity<Seen<T>&> {};
template <class T>
struct AsTwinsSee<T&&> : std::type_identity<Seen<T>&&> {};

template <int Site, class Lambda, class... Types>
constexpr typename closures::WithCopy<Captures<Site, Seen<Types>...>, Lambda>::Closure outside(
    const Lambda& lambda, const Types&... captures) {
  return {{std::tuple<Seen<Types>...>(static_cast<const Seen<Types>&>(captures)...)}, lambda};
}

template <int Site, class Factory, class... Types>
auto outside_once(const Factory& factory, const Types&... captures) {
  using Captured = Captures<Site, Seen<Types>...>;
  using Lambda = decltype(std::apply(factory, std::declval<const Captured&>().gl_captures));
  return typename closures::WithOnlyCopy<Captured, Factory, Lambda>::Closure(factory, captures...);
}

/// One instantiation of a place, as the original and its twin both spell it.
template <std::uint64_t SourceSite, class... Arguments>
using Instance = Entry<SourceSite, Seen<Arguments>...>;

}  // namespace graph::staging
