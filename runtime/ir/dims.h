// The shape of a value as a graph's builder knows it. A type says only that a dimension is open. Here it is also
// *named* by the 0-d `i64` value that holds its size, so that ops can compare and rearrange shapes as they do fixed
// ones.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <ostream>

#include "ir/type.h"

namespace graph::ir {

struct Value;

/// A constant, or a size that only a run knows.
class Dim {
 public:
  constexpr Dim() = default;
  /// `kOpen` gives an open one without a name.
  template <std::integral T>
  constexpr Dim(T size) : number_(static_cast<std::int64_t>(size)) {}
  /// The value must be visible wherever a tensor with this dimension is.
  static Dim named(Value* size) { return {size, kUnbounded}; }

  bool is_open() const { return name_ != nullptr || number_ == kOpen; }
  Value* name() const { return name_; }
  /// Throws `InternalError` for an open one.
  std::int64_t fixed() const { return is_open() ? fail_as_open() : number_; }
  /// As a type has it.
  std::int64_t erased() const { return name_ != nullptr ? kOpen : number_; }

  /// The most that it can be.
  std::optional<std::int64_t> bound() const {
    return number_ != kOpen && (name_ == nullptr || number_ != kUnbounded) ? std::optional(number_) : std::nullopt;
  }
  /// The same, known to be no more than `most`.
  Dim at_most(std::optional<std::int64_t> most) const {
    return name_ != nullptr && most ? Dim(name_, std::min(number_, *most)) : *this;
  }

  /// Whether they are the same constant, have the same name, or both lack one. Bounds are left aside.
  friend bool operator==(Dim a, Dim b) { return a.name_ == b.name_ && (a.name_ != nullptr || a.number_ == b.number_); }

 private:
  static constexpr std::int64_t kUnbounded = std::numeric_limits<std::int64_t>::max();

  Dim(Value* name, std::int64_t bound) : number_(bound), name_(name) {}
  [[noreturn]] static std::int64_t fail_as_open();

  std::int64_t number_ = 0;  ///< The constant, or a named one's bound.
  Value* name_ = nullptr;
};

/// A `Shape` of such dimensions. The functions of `core/shapes.h` take both.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<Dim> dimensions) {
    for (const Dim dimension : dimensions) push_back(dimension);
  }
  Dims(const Shape& shape) : rank_(shape.size()) { std::ranges::copy(shape, dimensions_.begin()); }

  /// Throws `InternalError` if one is open.
  Shape fixed() const { return each(&Dim::fixed); }
  /// As a type has them.
  Shape erased() const { return each(&Dim::erased); }

  std::size_t size() const { return rank_; }
  bool empty() const { return rank_ == 0; }
  Dim& operator[](std::size_t axis) { return dimensions_[axis]; }
  Dim operator[](std::size_t axis) const { return dimensions_[axis]; }
  Dim front() const { return dimensions_[0]; }
  Dim back() const { return dimensions_[rank_ - 1]; }
  Dim* begin() { return dimensions_.data(); }
  Dim* end() { return begin() + rank_; }
  const Dim* begin() const { return dimensions_.data(); }
  const Dim* end() const { return begin() + rank_; }

  /// These throw `Error` past `Shape::kMaxRank`.
  void push_back(Dim dimension) { insert(rank_, dimension); }
  void insert(std::size_t axis, Dim dimension) {
    if (rank_ == Shape::kMaxRank) erased().insert(axis, dimension.erased());
    std::copy_backward(begin() + axis, end(), end() + 1);
    dimensions_[axis] = dimension;
    ++rank_;
  }
  void erase(std::size_t axis) {
    std::copy(begin() + axis + 1, end(), begin() + axis);
    --rank_;
  }

  friend bool operator==(const Dims& a, const Dims& b) { return std::ranges::equal(a, b); }

 private:
  Shape each(std::int64_t (Dim::*number)() const) const {
    Shape shape;
    for (const Dim dimension : *this) shape.push_back((dimension.*number)());
    return shape;
  }

  std::size_t rank_ = 0;
  std::array<Dim, Shape::kMaxRank> dimensions_{};
};

/// A type with the names of its open dimensions.
struct NamedType {
  DType dtype = f32;
  Dims shape;

  Type erased() const { return {dtype, shape.erased()}; }
  bool operator==(const NamedType&) const = default;
};

inline bool is_open(Dim dimension) { return dimension.is_open(); }
inline bool is_open(const Dims& shape) { return std::ranges::any_of(shape, &Dim::is_open); }

/// An open dimension prints as `?`.
std::ostream& operator<<(std::ostream& out, Dim dimension);
inline std::ostream& operator<<(std::ostream& out, const Dims& shape) { return out << shape.erased(); }
inline std::ostream& operator<<(std::ostream& out, const NamedType& type) { return out << type.erased(); }

}  // namespace graph::ir
