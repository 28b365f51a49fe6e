// What kernels and type rules share.
#pragma once

#include "core/shapes.h"
#include "ir/registry.h"

namespace graph::kernels {

using ir::Array;
using ir::Attributes;
using ir::Dims;
using ir::Domain;
using ir::is_open;
using ir::kAnyDType;
using ir::kBits;
using ir::kFloats;
using ir::Kind;
using ir::kIntegers;
using ir::kNumbers;
using ir::kZeroGradient;
using ir::Op;
using ir::OpDef;
using ir::OpFamily;
using ir::Reads;
using ir::SizeUse;
using ir::Type;
using ir::Use;

/// Calls `visit(T{})` with the C++ type of `dtype`, and instantiates it only for those of the domain that are neither
/// narrow nor complex.
template <Domain kDomain, class Visitor>
void with_dtype_in(DType dtype, Visitor&& visit) {
  detail::with_dtype(dtype, [&]<class T>(T zero) {
    if constexpr (!detail::NarrowStorage<T> && kDomain.contains(dtype_of<T>())) visit(zero);
  });
}

struct TwoWords {
  std::uint64_t low, high;
};

/// Calls `visit(T{})` with a type of the dtype's size, for a kernel that only moves elements.
template <class Visitor>
decltype(auto) with_size_of(DType dtype, Visitor&& visit) {
  switch (dtype_size(dtype)) {
    case 1:
      return visit(std::uint8_t{});
    case 2:
      return visit(std::uint16_t{});
    case 4:
      return visit(std::uint32_t{});
    case 8:
      return visit(std::uint64_t{});
    default:
      return visit(TwoWords{});
  }
}

}  // namespace graph::kernels
