// A `std::chrono::duration` or `time_point` while tracing: one number, its count of ticks.
#pragma once

#include <cstdint>
#include <ratio>
#include <type_traits>

#include "graph/staging/math.hpp"

namespace graph::staging {

template <class T>
auto& ticks_of(T& time) {
  using Count = typename T::rep;
  return *reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Count, Count>*>(__builtin_addressof(time));
}

template <Timed T>
struct LibraryWalk<T> {
  template <class Twins>
  static void walk(Reach<Twins> reach, const T& time, Walker& walker) {
    staging::walk(reach, staging::ticks_of(time), walker);
  }
};

/// The duration itself, or a time point's since its epoch.
template <class T>
struct DurationIn : std::type_identity<T> {};
template <class T>
  requires requires { typename T::clock; }
struct DurationIn<T> : std::type_identity<typename T::duration> {};

/// The value of a `D`, which is a `std::chrono::duration`.
template <class D>
struct Duration {
  using Count = typename D::rep;

  /// `duration_cast`, to the unit of a duration or time point.
  template <class T, class To = typename DurationIn<T>::type>
  Duration<To> in() const {
    using Factor = std::ratio_divide<typename D::period, typename To::period>;
    using Wide = std::common_type_t<typename To::rep, Count, std::intmax_t>;
    if constexpr (Factor::num == 1 && Factor::den == 1) {
      return {staging::cast<typename To::rep>(count)};
    } else {
      Number<Wide> ticks = staging::cast<Wide>(count);
      if constexpr (Factor::num != 1) ticks = ticks * static_cast<Wide>(Factor::num);
      if constexpr (Factor::den != 1) ticks = ticks / static_cast<Wide>(Factor::den);
      return {staging::cast<typename To::rep>(ticks)};
    }
  }

  template <class T>
  Held<T> held() const {
    return Held<T>(in<T>().count);
  }

  template <class E>
  auto operator+(const Duration<E>& b) const {
    return with(Operator::add, b);
  }
  template <class E>
  auto operator-(const Duration<E>& b) const {
    return with(Operator::subtract, b);
  }
  template <class E>
  auto operator%(const Duration<E>& b) const {
    return with(Operator::remainder, b);
  }
  template <class E>
  auto operator/(const Duration<E>& b) const {
    return with(Operator::divide, b).count;
  }

  /// Compares the counts in their common unit.
  template <class E, class Comparison, class Common = std::common_type_t<D, E>>
  Number<bool> compared(const Duration<E>& b, Comparison comparison) const {
    return comparison(in<Common>().count, b.template in<Common>().count);
  }
  template <class E>
  Number<bool> operator==(const Duration<E>& b) const {
    return compared(b, [](const auto& x, const auto& y) { return x == y; });
  }
  template <class E>
  Number<bool> operator<(const Duration<E>& b) const {
    return compared(b, [](const auto& x, const auto& y) { return x < y; });
  }
  /// Where this stands beside a constant that counts in `long double`, as `0.5s` does: below, equal, or above.
  struct Placing {
    Number<bool> below, equal, above;
  };
  template <class E>
  Placing beside(const E& constant) const {
    using Common = std::common_type_t<D, E>;
    using Ticks = std::conditional_t<std::is_integral_v<Count>, std::int64_t, double>;
    constexpr long double kFactor = std::ratio_divide<typename D::period, typename Common::period>::num;
    const long double limit = Common(constant).count();
    const auto next = [](Ticks ticks, int sign) -> Ticks {
      return std::is_integral_v<Count>
                 ? ticks + sign
                 : static_cast<Ticks>(__builtin_nextafter(static_cast<double>(ticks), sign * __builtin_inf()));
    };
    // The least count that does not stay below the limit, and the least that passes it.
    auto reaching = next(next(static_cast<Ticks>(limit / kFactor), -1), -1);
    while (reaching * kFactor < limit) reaching = next(reaching, 1);
    Ticks passing = reaching;
    while (passing * kFactor <= limit) passing = next(passing, 1);
    const Number<Ticks> ticks = staging::cast<Ticks>(count);
    return {ticks < reaching, (ticks >= reaching) & (ticks < passing), ticks >= passing};
  }
  // The standard derives these from `<`, which shows when a count is NaN.
  template <class E>
  Number<bool> operator>(const Duration<E>& b) const {
    return b < *this;
  }
  template <class E>
  Number<bool> operator<=(const Duration<E>& b) const {
    return !(b < *this);
  }
  template <class E>
  Number<bool> operator>=(const Duration<E>& b) const {
    return !(*this < b);
  }

  Duration operator+() const { return *this; }
  Duration operator-() const { return {staging::cast<Count>(-staging::cast<decltype(-Count{})>(count))}; }

  /// A product, quotient or remainder with a number, as a `Result`.
  template <class Result, class Scale>
  Duration<Result> scaled(Operator op, const Number<Scale>& scale) const {
    return in<Result>().combined(op, scale);
  }

  template <class T>
  auto floor() const {
    const auto cut = in<T>();
    return cut.unless(cut > *this, cut.combined(Operator::subtract, Number<int>(1)));
  }
  template <class T>
  auto ceil() const {
    const auto cut = in<T>();
    return cut.unless(cut < *this, cut.combined(Operator::add, Number<int>(1)));
  }
  /// Halves go to the even count.
  template <class T>
  auto round() const {
    const auto below = floor<T>(), above = below.combined(Operator::add, Number<int>(1));
    const auto down = *this - below, up = above - *this;
    const Number<bool> is_odd = (word(below.count) & 1) != 0;
    return below.unless(branchless(down == up, is_odd, !(down < up)), above);
  }
  Duration abs() const { return unless(count < Count{0}, -*this); }

  /// `condition ? other : *this`.
  Duration unless(const Number<bool>& condition, const Duration& other) const {
    return {branchless(condition, other.count, count)};
  }

  /// With the count `count op b`, as C++ computes that.
  template <class T>
  Duration combined(Operator op, const Number<T>& b) const {
    using Promoted = decltype(Count{} + T{});
    return {staging::cast<Count>(staging::cast<Promoted>(count).then(op, staging::cast<Promoted>(b)))};
  }

  template <class E, class Common = std::common_type_t<D, E>>
  Duration<Common> with(Operator op, const Duration<E>& b) const {
    return in<Common>().combined(op, b.template in<Common>().count);
  }

  Number<Count> count;
};

template <Timed T>
Duration<typename DurationIn<T>::type> duration_of(const T& time) {
  return {staging::get(staging::ticks_of(time))};
}

template <class T>
auto duration_of(const Held<T>& time) {
  return staging::duration_of(time.object);
}

/// `time op= b`, where `b` is a count or has that of `time`'s unit.
template <class T, class Count>
T& update_ticks(T& time, Operator op, const Number<Count>& b) {
  staging::at(staging::ticks_of(time)) = staging::duration_of(time).combined(op, b).count;
  return time;
}

/// `time++` and `time--`.
template <class T>
Held<T> step_afterwards(T& time, Operator op) {
  const auto before = staging::duration_of(time);
  staging::update_ticks(time, op, Number<int>(1));
  return before.template held<T>();
}

}  // namespace graph::staging
