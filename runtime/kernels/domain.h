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

/// Calls `visit(T{})` with the C++ type of `dtype`, and instantiates it only for those of the domain that are not
/// narrow.
template <Domain kDomain, class Visitor>
void with_dtype_in(DType dtype, Visitor&& visit) {
  detail::with_dtype(dtype, [&]<class T>(T zero) {
    if constexpr (!detail::NarrowStorage<T> && kDomain.contains(dtype_of<T>())) visit(zero);
  });
}

}  // namespace graph::kernels
