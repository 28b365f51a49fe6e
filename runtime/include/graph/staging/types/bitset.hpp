// A `std::bitset` while tracing. One of up to 64 bits is a number, and a longer one belongs to the host.
#pragma once

#include <cstddef>
#include <cstdint>

#include "graph/staging/arrays.hpp"
#include "graph/staging/bits.hpp"

namespace graph::staging {

template <class T>
  requires requires(const T& bits) { bits.to_ullong(); }
struct LibraryWalk<T> {
  template <class Twins>
  static void walk(Reach<Twins> reach, const T& bits, Walker& walker) {
    if constexpr (sizeof(T) == sizeof(std::uint64_t)) {
      walker.number(__builtin_addressof(bits), number_type<std::uint64_t>());
    } else {
      BytesAsStructure::walk(reach, bits, walker);
    }
  }
};

/// What a twin reads of one that is a number.
template <class Bitset>
class BitsetWord {
 public:
  explicit BitsetWord(const Bitset& bits) : word_(load(__builtin_addressof(bits), number_type<std::uint64_t>())) {}

  static Held<Bitset> made_of(const Number<unsigned long long>& number) {
    return Held<Bitset>(cast<std::uint64_t>(number) & kAll);
  }

  Number<unsigned long> to_ulong() const { return cast<unsigned long>(word_); }
  Number<unsigned long long> to_ullong() const { return cast<unsigned long long>(word_); }
  Length count() const { return cast<std::size_t>(staging::popcount(word_)); }
  Number<bool> any() const { return word_ != 0; }
  Number<bool> none() const { return word_ == 0; }
  Number<bool> all() const { return word_ == kAll; }

  Number<bool> operator[](const Length& index) const {
    require_index(cast<std::ptrdiff_t>(index), kSize);
    return ((word_ >> index) & 1) != 0;
  }
  /// The library makes the exception, so that its text is the same.
  Number<bool> test(const Length& index) const {
    const Held<std::size_t> wanted(index);
    const auto throws = [](std::size_t i) { static_cast<void>(Bitset().test(i)); };
    fail_if(index >= kSize, [&] { throw_from(staging::with_values(throws, wanted.object)); });
    return (*this)[index];
  }

 private:
  static constexpr std::size_t kSize = Bitset().size();
  static constexpr std::uint64_t kAll = ~std::uint64_t{0} >> (64 - kSize);

  Word word_;
};

}  // namespace graph::staging
