#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace graph {

/// Element types. `detail::kDTypes` describes each.
// An enum that programs pass to the library has 32 bits: GCC does not extend a narrower one, and Clang takes it to be.
enum class DType : std::uint32_t { boolean, u8, i32, u32, i64, u64, f32, f64, bf16, i8, i16, u16, f16, c64, c128 };

inline constexpr DType boolean = DType::boolean, u8 = DType::u8, i32 = DType::i32, u32 = DType::u32, i64 = DType::i64,
                       u64 = DType::u64, f32 = DType::f32, f64 = DType::f64, bf16 = DType::bf16, i8 = DType::i8,
                       i16 = DType::i16, u16 = DType::u16, f16 = DType::f16, c64 = DType::c64, c128 = DType::c128;

namespace detail {

/// How other libraries and files store elements: as the dtype of the same name does.
enum class Encoding : std::uint32_t { boolean, u8, i32, u32, i64, u64, f32, f64, i8, i16, u16, f16, bf16, c64, c128 };

enum class NumberKind : std::uint8_t { boolean, unsigned_integer, signed_integer, floating, complex };

struct DTypeDef {
  std::string_view name;  ///< Saved graphs store it.
  NumberKind kind;
  std::size_t bytes;
  int digits;  ///< Of a whole number that it surely holds, in bits.
  /// If this is another, the dtype is *narrow*: ops convert it to that, and round their results back.
  DType computed_as;
  Encoding encoding;
  std::string_view numpy_code;  ///< Empty if NumPy lacks it.
  int onnx_code;                ///< Zero if it is not exported.
};

/// The class that stores a narrow dtype. It converts to and from the type that it is computed as.
template <class T>
concept NarrowStorage = requires { T::kDType; };

/// The upper half of a `float`. Any other number is rounded to a `float` first.
struct BFloat16 {
  static constexpr DType kDType = bf16;

  BFloat16() = default;
  template <class T>
  constexpr explicit BFloat16(T value) {
    const auto whole = __builtin_bit_cast(std::uint32_t, static_cast<float>(value));
    const bool is_nan = (whole & 0x7fffffffU) > 0x7f800000U;
    // To the nearest, and from a tie to the even one.
    bits = static_cast<std::uint16_t>((is_nan ? whole | 0x400000U : whole + 0x7fffU + (whole >> 16U & 1U)) >> 16U);
  }
  constexpr operator float() const { return __builtin_bit_cast(float, std::uint32_t{bits} << 16U); }

  std::uint16_t bits;
};

/// IEEE 754's binary16.
struct Float16 {
  static constexpr DType kDType = f16;

  Float16() = default;
  template <class T>
  constexpr explicit Float16(T value) {
    const auto whole = __builtin_bit_cast(std::uint64_t, static_cast<double>(value));
    const auto size = __builtin_bit_cast(double, whole << 1U >> 1U);
    std::uint64_t rest = __builtin_isnan(size) ? 0x7e00U | (whole >> 42U & 0x3ffU) : 0x7c00U;
    if (size < 65520) {
      // A sum with this power of two is rounded to the last place that is kept, and its low bits count those places.
      const std::uint64_t exponent = size < 0x1p-14 ? 1009 : whole << 1U >> 53U, power = (exponent + 42) << 52U;
      rest = ((exponent - 1009) << 10U) +
             (__builtin_bit_cast(std::uint64_t, size + __builtin_bit_cast(double, power)) - power);
    }
    bits = static_cast<std::uint16_t>((whole >> 48U & 0x8000U) | rest);
  }
  constexpr operator float() const {
    const std::uint32_t rest = bits & 0x7fffU;
    // Subnormal numbers count steps of 2^-24. The others only need their exponent rebased, which is all ones for NaN.
    const std::uint32_t size = rest < 0x400 ? __builtin_bit_cast(std::uint32_t, static_cast<float>(rest) * 0x1p-24F)
                                            : (rest << 13U) + ((rest < 0x7c00 ? 112U : 224U) << 23U);
    return __builtin_bit_cast(float, (bits & 0x8000U) << 16U | size);
  }

  std::uint16_t bits;
};

/// `Integer` itself cannot store the dtype, since that C++ number becomes an `i32`.
template <class Integer, DType kOwn>
struct SmallInteger {
  static constexpr DType kDType = kOwn;

  SmallInteger() = default;
  template <class T>
  constexpr explicit SmallInteger(T value) : bits(static_cast<Integer>(value)) {}
  constexpr operator std::int32_t() const { return bits; }

  Integer bits;
};

/// These two are in the order of `DType`. A complex element is a pair of floats, and has no type here.
inline constexpr std::array kDTypes{
    DTypeDef{"boolean", NumberKind::boolean, 1, 1, boolean, Encoding::boolean, "b1", 9},
    DTypeDef{"u8", NumberKind::unsigned_integer, 1, 8, u8, Encoding::u8, "u1", 2},
    DTypeDef{"i32", NumberKind::signed_integer, 4, 31, i32, Encoding::i32, "i4", 6},
    DTypeDef{"u32", NumberKind::unsigned_integer, 4, 32, u32, Encoding::u32, "u4", 12},
    DTypeDef{"i64", NumberKind::signed_integer, 8, 63, i64, Encoding::i64, "i8", 7},
    DTypeDef{"u64", NumberKind::unsigned_integer, 8, 64, u64, Encoding::u64, "u8", 13},
    DTypeDef{"f32", NumberKind::floating, 4, 24, f32, Encoding::f32, "f4", 1},
    DTypeDef{"f64", NumberKind::floating, 8, 53, f64, Encoding::f64, "f8", 11},
    DTypeDef{"bf16", NumberKind::floating, 2, 8, f32, Encoding::bf16, "", 0},
    DTypeDef{"i8", NumberKind::signed_integer, 1, 7, i32, Encoding::i8, "i1", 3},
    DTypeDef{"i16", NumberKind::signed_integer, 2, 15, i32, Encoding::i16, "i2", 5},
    DTypeDef{"u16", NumberKind::unsigned_integer, 2, 16, i32, Encoding::u16, "u2", 4},
    DTypeDef{"f16", NumberKind::floating, 2, 11, f32, Encoding::f16, "f2", 10},
    DTypeDef{"c64", NumberKind::complex, 8, 24, c64, Encoding::c64, "c8", 0},
    DTypeDef{"c128", NumberKind::complex, 16, 53, c128, Encoding::c128, "c16", 0},
};
using StorageTypes = std::tuple<bool, std::uint8_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float,
                                double, BFloat16, SmallInteger<std::int8_t, i8>, SmallInteger<std::int16_t, i16>,
                                SmallInteger<std::uint16_t, u16>, Float16>;
static_assert(std::tuple_size_v<StorageTypes> == static_cast<std::size_t>(c64));

constexpr const DTypeDef& definition_of(DType dtype) { return kDTypes[static_cast<std::size_t>(dtype)]; }
constexpr DType computed_as(DType dtype) { return definition_of(dtype).computed_as; }
constexpr bool is_narrow(DType dtype) { return computed_as(dtype) != dtype; }
/// The dtype of a complex one's parts. Any other stays as it is.
constexpr DType real_dtype(DType dtype) { return dtype == c64 ? f32 : dtype == c128 ? f64 : dtype; }
/// The narrowest complex dtype that holds a floating one.
constexpr DType complex_dtype(DType dtype) { return real_dtype(dtype) == f64 ? c128 : c64; }

inline constexpr auto kAllDTypes = [] {
  std::array<DType, kDTypes.size()> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<DType>(i);
  return all;
}();

}  // namespace detail

std::string_view dtype_name(DType dtype);
std::ostream& operator<<(std::ostream& out, DType dtype);

/// Bytes per element.
constexpr std::size_t dtype_size(DType dtype) { return detail::definition_of(dtype).bytes; }
/// Real or complex.
constexpr bool is_floating(DType dtype) { return detail::definition_of(dtype).kind >= detail::NumberKind::floating; }
constexpr bool is_complex(DType dtype) { return detail::definition_of(dtype).kind == detail::NumberKind::complex; }
constexpr bool is_integer(DType dtype) { return dtype != boolean && !is_floating(dtype); }
constexpr bool is_signed_integer(DType dtype) {
  return detail::definition_of(dtype).kind == detail::NumberKind::signed_integer;
}

/// The dtype that holds a C++ number. Small integers other than `unsigned char` widen to `i32`.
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

template <detail::NarrowStorage T>
constexpr DType dtype_of() {
  return T::kDType;
}

namespace detail {

/// A `std::complex`. It is told by its members, since <complex> would slow every compilation.
template <class T>
concept ComplexNumber = std::is_floating_point_v<typename T::value_type> &&
                        std::is_same_v<decltype(std::declval<const T&>().imag()), typename T::value_type>;

[[noreturn]] void fail_as_complex(DType dtype);

/// Calls `visit(T{})` with the C++ type that stores `dtype`. Throws for a complex one.
template <std::size_t kFirst = 0, class Visitor>
constexpr decltype(auto) with_dtype(DType dtype, Visitor&& visit) {
  if constexpr (kFirst + 1 < std::tuple_size_v<StorageTypes>) {
    if (static_cast<std::size_t>(dtype) != kFirst) return with_dtype<kFirst + 1>(dtype, visit);
  } else if (is_complex(dtype)) {
    fail_as_complex(dtype);
  }
  return visit(std::tuple_element_t<kFirst, StorageTypes>{});
}

/// The C++ type in which a tensor stores a `T`.
template <class T>
using Stored = std::tuple_element_t<static_cast<std::size_t>(dtype_of<T>()), StorageTypes>;

}  // namespace detail
}  // namespace graph
