// Staged forms of <bit>, and of the integer comparisons of <utility>. All work in 64 bits, where no type is promoted.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "graph/staging/number.hpp"

namespace graph::staging {

using Word = Number<std::uint64_t>;

template <class T>
Word word(const Number<T>& x) {
  return cast<std::uint64_t>(x);
}

/// Sets every bit below the highest one.
template <class T>
Word smeared(const Number<T>& x) {
  Word bits = word(x);
  for (int shift = 1; shift < std::numeric_limits<T>::digits; shift *= 2) bits = bits | (bits >> shift);
  return bits;
}

template <class T>
Number<T> inverted(const Number<T>& x) {
  return cast<T>(~word(x));
}

template <class T>
Number<int> popcount(const Number<T>& x) {
  const Word pairs = word(x) - ((word(x) >> 1) & 0x5555555555555555);
  const Word nibbles = (pairs & 0x3333333333333333) + ((pairs >> 2) & 0x3333333333333333);
  const Word bytes = (nibbles + (nibbles >> 4)) & 0x0f0f0f0f0f0f0f0f;
  return cast<int>((bytes * 0x0101010101010101) >> 56);
}

template <class T>
Number<bool> has_single_bit(const Number<T>& x) {
  return (word(x) ^ (word(x) - 1)) > word(x) - 1;
}

template <class T>
Number<int> bit_width(const Number<T>& x) {
  return popcount(smeared(x));
}

template <class T>
Number<T> bit_floor(const Number<T>& x) {
  const Word bits = smeared(x);
  return cast<T>(bits - (bits >> 1));
}

template <class T>
Number<T> bit_ceil(const Number<T>& x) {
  return cast<T>(smeared(word(x) - word(word(x) != 0)) + 1);
}

template <class T>
Number<int> countl_zero(const Number<T>& x) {
  return std::numeric_limits<T>::digits - bit_width(x);
}

template <class T>
Number<int> countl_one(const Number<T>& x) {
  return countl_zero(inverted(x));
}

template <class T>
Number<int> countr_one(const Number<T>& x) {
  return popcount(word(x) & ~(word(x) + 1));
}

template <class T>
Number<int> countr_zero(const Number<T>& x) {
  return countr_one(inverted(x));
}

template <class T>
Number<T> rotl(const Number<T>& x, const Number<int>& count) {
  const Word last_bit = std::numeric_limits<T>::digits - 1;
  return cast<T>((word(x) << (word(count) & last_bit)) | (word(x) >> (word(-count) & last_bit)));
}

template <class T>
Number<T> rotr(const Number<T>& x, const Number<int>& count) {
  return rotl(x, -count);
}

template <class T>
Number<bool> is_negative(const Number<T>& x) {
  return std::is_signed_v<T> ? cast<std::int64_t>(x) < 0 : Number<bool>(false);
}

template <class A, class B>
Number<bool> cmp_equal(const Number<A>& a, const Number<B>& b) {
  return (is_negative(a) == is_negative(b)) & (word(a) == word(b));
}

template <class A, class B>
Number<bool> cmp_less(const Number<A>& a, const Number<B>& b) {
  return (is_negative(a) & !is_negative(b)) | ((is_negative(a) == is_negative(b)) & (word(a) < word(b)));
}

template <class A, class B>
Number<bool> cmp_not_equal(const Number<A>& a, const Number<B>& b) {
  return !cmp_equal(a, b);
}

template <class A, class B>
Number<bool> cmp_greater(const Number<A>& a, const Number<B>& b) {
  return cmp_less(b, a);
}

template <class A, class B>
Number<bool> cmp_less_equal(const Number<A>& a, const Number<B>& b) {
  return !cmp_less(b, a);
}

template <class A, class B>
Number<bool> cmp_greater_equal(const Number<A>& a, const Number<B>& b) {
  return !cmp_less(a, b);
}

}  // namespace graph::staging
