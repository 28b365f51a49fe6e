// What `x(...)` takes beside numbers and tensors.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "graph/shape.hpp"

namespace graph {

class Tensor;
class WindowBound;

struct None {};
struct Ellipsis {};
struct NewAxis {};

/// Python's `None`, for an argument or a bound that is left out.
inline constexpr None none;
/// As an index, all the axes that the other indices leave.
inline constexpr Ellipsis ellipsis;
/// As an index, a new axis of size 1.
inline constexpr NewAxis new_axis;

namespace detail {
struct SliceAccess;
}

/// The start or the stop of a `Slice`: any integer, an integer tensor of one element, or `none`.
class SliceBound {
 public:
  constexpr SliceBound(None /*none*/) {}
  template <class T>
    requires std::is_convertible_v<T, HostInt> && (std::is_scalar_v<T> || std::is_same_v<T, HostInt>)
  constexpr SliceBound(T number) : value_(HostInt(number) == kNone ? kNone + 1 : std::int64_t{HostInt(number)}) {}
  SliceBound(const Tensor& tensor);
  SliceBound(WindowBound bound);

 private:
  friend class Slice;
  friend struct detail::SliceAccess;
  static constexpr std::int64_t kNone = std::numeric_limits<std::int64_t>::min();

  /// While tracing, it may stand for a number that only a run knows.
  std::int64_t value_ = kNone;
};

/// Python's `start:stop:step`. Negative bounds count from the end, and all are clamped.
class Slice {
 public:
  /// A whole axis.
  constexpr Slice() = default;
  constexpr Slice(SliceBound start, SliceBound stop, HostInt step = 1) : start_(start), stop_(stop), step_(step) {}
  constexpr Slice(SliceBound start, SliceBound stop, None /*step*/) : Slice(start, stop) {}
  /// A copy may outlive a trace, so it needs its bounds on the host.
  constexpr Slice(const Slice& other) { *this = other; }
  constexpr Slice& operator=(const Slice& other) {  // NOLINT(cert-oop54-cpp): it owns nothing.
    start_ = other.start_;
    stop_ = other.stop_;
    step_ = other.step_;
    if (!std::is_constant_evaluated()) fix_bounds();
    return *this;
  }

 private:
  friend struct detail::SliceAccess;

  void fix_bounds();

  SliceBound start_ = none, stop_ = none;
  std::int64_t step_ = 1;
};

namespace detail {

/// One argument of `x(...)`, to which it refers.
struct Index {
  enum class Kind : std::uint8_t { tensor, slice, ellipsis, new_axis };

  explicit Index(const Tensor& indices) : kind(Kind::tensor), tensor(__builtin_addressof(indices)) {}
  explicit Index(const Slice& bounds) : kind(Kind::slice), slice(&bounds) {}
  explicit Index(Ellipsis /*ellipsis*/) : kind(Kind::ellipsis) {}
  explicit Index(NewAxis /*new_axis*/) : kind(Kind::new_axis) {}
  explicit Index(None /*none*/) : kind(Kind::new_axis) {}

  Kind kind;
  const Tensor* tensor = nullptr;
  const Slice* slice = nullptr;
};

template <class T>
concept Indexlike = std::is_constructible_v<Index, const T&>;

}  // namespace detail
}  // namespace graph
