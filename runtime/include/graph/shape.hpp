#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <vector>

namespace graph {

/// An axis, a length or a count. Integers of any type convert to it, also mixed in braces; floats and tensors do not.
class HostInt {
 public:
  template <class T>
    requires std::integral<T> || (std::is_enum_v<T> && std::is_convertible_v<T, std::int64_t>)
  constexpr HostInt(T value) : value_(static_cast<std::int64_t>(value)) {}
  constexpr operator std::int64_t() const { return value_; }

 private:
  std::int64_t value_;
};

/// A tensor's dimensions, or a list of axes. Written `{2, 3}`, with integers of any type.
class Shape {
 public:
  static constexpr std::size_t kMaxRank = 8;

  constexpr Shape() = default;
  Shape(std::initializer_list<HostInt> dimensions) {
    for (const HostInt dimension : dimensions) push_back(dimension);
  }
  template <std::integral T>
  Shape(const std::vector<T>& dimensions) {
    for (const T dimension : dimensions) push_back(static_cast<std::int64_t>(dimension));
  }
  operator std::vector<std::int64_t>() const { return {begin(), end()}; }

  /// The number of dimensions.
  std::size_t size() const { return rank_; }
  bool empty() const { return rank_ == 0; }
  /// The product of the dimensions.
  std::int64_t elements() const {
    std::int64_t count = 1;
    for (const std::int64_t dimension : *this) count *= dimension;
    return count;
  }

  std::int64_t& operator[](std::size_t axis) { return dimensions_[axis]; }
  const std::int64_t& operator[](std::size_t axis) const { return dimensions_[axis]; }
  std::int64_t front() const { return dimensions_[0]; }
  std::int64_t back() const { return dimensions_[rank_ - 1]; }
  std::int64_t* begin() { return dimensions_.data(); }
  std::int64_t* end() { return begin() + rank_; }
  const std::int64_t* begin() const { return dimensions_.data(); }
  const std::int64_t* end() const { return begin() + rank_; }

  /// These throw `Error` past `kMaxRank`.
  void push_back(std::int64_t dimension);
  void insert(std::size_t axis, std::int64_t dimension);
  void erase(std::size_t axis);

  friend bool operator==(const Shape& a, const Shape& b) {
    if (a.rank_ != b.rank_) return false;
    for (std::size_t axis = 0; axis < a.rank_; ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

 private:
  std::size_t rank_ = 0;
  std::array<std::int64_t, kMaxRank> dimensions_{};
};

/// Prints `[2, 3]`.
std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace graph
