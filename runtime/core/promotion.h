#pragma once

#include <array>
#include <cstddef>

#include "graph/dtype.hpp"

namespace graph::detail {

/// A dtype, and whether it came from C++ numbers alone.
struct ElementType {
  DType dtype;
  bool weak;
  bool operator==(const ElementType&) const = default;
};

/// bool < integer < float < complex.
constexpr int kind_of(DType dtype) {
  if (dtype == boolean) return 0;
  if (is_complex(dtype)) return 3;
  return is_floating(dtype) ? 2 : 1;
}

// clang-format off
/// What two dtypes promote to. Rows and columns are in the order of `DType`.
inline constexpr std::array<std::array<DType, kDTypes.size()>, kDTypes.size()> kPromotions{{
    {boolean, u8,   i32,  u32,  i64,  u64,  f32,  f64,  bf16, i8,   i16,  u16,  f16,  c64,  c128},
    {u8,      u8,   i32,  u32,  i64,  u64,  f32,  f64,  bf16, i16,  i16,  u16,  f16,  c64,  c128},
    {i32,     i32,  i32,  u32,  i64,  u64,  f32,  f64,  bf16, i32,  i32,  i32,  f16,  c64,  c128},
    {u32,     u32,  u32,  u32,  i64,  u64,  f32,  f64,  bf16, i64,  i64,  u32,  f16,  c64,  c128},
    {i64,     i64,  i64,  i64,  i64,  u64,  f32,  f64,  bf16, i64,  i64,  i64,  f16,  c64,  c128},
    {u64,     u64,  u64,  u64,  u64,  u64,  f32,  f64,  bf16, f64,  f64,  u64,  f16,  c64,  c128},
    {f32,     f32,  f32,  f32,  f32,  f32,  f32,  f64,  f32,  f32,  f32,  f32,  f32,  c64,  c128},
    {f64,     f64,  f64,  f64,  f64,  f64,  f64,  f64,  f64,  f64,  f64,  f64,  f64,  c128, c128},
    {bf16,    bf16, bf16, bf16, bf16, bf16, f32,  f64,  bf16, bf16, bf16, bf16, f32,  c64,  c128},
    {i8,      i16,  i32,  i64,  i64,  f64,  f32,  f64,  bf16, i8,   i16,  i32,  f16,  c64,  c128},
    {i16,     i16,  i32,  i64,  i64,  f64,  f32,  f64,  bf16, i16,  i16,  i32,  f16,  c64,  c128},
    {u16,     u16,  i32,  u32,  i64,  u64,  f32,  f64,  bf16, i32,  i32,  u16,  f16,  c64,  c128},
    {f16,     f16,  f16,  f16,  f16,  f16,  f32,  f64,  f32,  f16,  f16,  f16,  f16,  c64,  c128},
    {c64,     c64,  c64,  c64,  c64,  c64,  c64,  c128, c64,  c64,  c64,  c64,  c64,  c64,  c128},
    {c128,    c128, c128, c128, c128, c128, c128, c128, c128, c128, c128, c128, c128, c128, c128},
}};
// clang-format on

/// The table decides, but a weak dtype yields to an ordinary one of the same or a higher kind. A weak complex number
/// takes an ordinary float's precision.
constexpr ElementType promote(ElementType a, ElementType b) {
  if (a.weak == b.weak)
    return {kPromotions[static_cast<std::size_t>(a.dtype)][static_cast<std::size_t>(b.dtype)], a.weak};
  const ElementType weak = a.weak ? a : b, ordinary = a.weak ? b : a;
  if (is_complex(weak.dtype) && is_floating(ordinary.dtype)) return {complex_dtype(ordinary.dtype), false};
  return kind_of(ordinary.dtype) >= kind_of(weak.dtype) ? ordinary : weak;
}

}  // namespace graph::detail
