#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace graph {

/// Element types, in promotion order: the higher one wins.
// An enum that programs pass to the library has 32 bits: GCC does not extend a narrower one, and Clang takes it to be.
enum class DType : std::uint32_t { boolean, u8, i32, u32, i64, u64, f32, f64 };

inline constexpr DType boolean = DType::boolean, u8 = DType::u8, i32 = DType::i32, u32 = DType::u32, i64 = DType::i64,
                       u64 = DType::u64, f32 = DType::f32, f64 = DType::f64;

std::string_view dtype_name(DType dtype);
std::ostream& operator<<(std::ostream& out, DType dtype);

/// Bytes per element.
constexpr std::size_t dtype_size(DType dtype) {
  if (dtype == boolean || dtype == u8) return 1;
  return dtype == i32 || dtype == u32 || dtype == f32 ? 4 : 8;
}

constexpr bool is_floating(DType dtype) { return dtype >= f32; }
constexpr bool is_integer(DType dtype) { return dtype != boolean && !is_floating(dtype); }
constexpr bool is_signed_integer(DType dtype) { return dtype == i32 || dtype == i64; }

/// The dtype that holds a C++ number. Small integers without a dtype of their own widen to `i32`.
template <class T>
  requires std::is_arithmetic_v<T>
constexpr DType dtype_of() {
  if (std::is_same_v<std::remove_cv_t<T>, bool>) return boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? f32 : f64;
  if (std::is_same_v<std::remove_cv_t<T>, unsigned char>) return u8;
  if (sizeof(T) < 4) return i32;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? i32 : u32;
  return std::is_signed_v<T> ? i64 : u64;
}

namespace detail {

/// Calls `visit(T{})` with the C++ type that stores `dtype`.
template <class Visitor>
constexpr decltype(auto) with_dtype(DType dtype, Visitor&& visit) {
  switch (dtype) {
    case boolean:
      return visit(bool{});
    case u8:
      return visit(std::uint8_t{});
    case i32:
      return visit(std::int32_t{});
    case u32:
      return visit(std::uint32_t{});
    case i64:
      return visit(std::int64_t{});
    case u64:
      return visit(std::uint64_t{});
    case f32:
      return visit(float{});
    case f64:
      break;
  }
  return visit(double{});
}

/// The C++ type in which a tensor stores a `T`.
template <class T>
using Stored = std::tuple_element_t<
    static_cast<std::size_t>(dtype_of<T>()),
    std::tuple<bool, std::uint8_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float, double>>;

}  // namespace detail
}  // namespace graph
