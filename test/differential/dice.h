#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace graph::test {

/// Seeded choices. It avoids the standard distributions, whose draws differ between libraries.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::size_t below(std::size_t count) { return engine_() % count; }
  /// Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(static_cast<std::size_t>(high - low + 1)));
  }
  bool percent(std::size_t chance) { return below(100) < chance; }

  template <class Items>
  auto among(const Items& items) {
    return std::data(items)[below(std::size(items))];
  }
  template <class T>
  T one_of(std::initializer_list<T> items) {
    return among(items);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace graph::test
