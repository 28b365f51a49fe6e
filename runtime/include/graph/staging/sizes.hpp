// Sizes while tracing. They are staged numbers where only a run knows them.
#pragma once

#include <cstdint>

#include "graph/list.hpp"
#include "graph/staging/number.hpp"
#include "graph/staging/walk.hpp"

namespace graph::staging {

/// `x.size()`, `x.shape(axis)` and `list.size()`.
Number<std::int64_t> size_of(const Tensor& x);
Number<std::int64_t> size_of(const Tensor& x, HostInt axis);
Number<std::int64_t> size_of(const TensorList& list);

/// `a.shape() == b.shape()`.
Number<bool> have_one_shape(const Tensor& a, const Tensor& b);

// These go straight to an op that takes open sizes. To any other code, such a dimension is no size.
std::int64_t dimension(const Number<std::int64_t>& size);
Shape dimensions_of(const Tensor& x);
WindowBound window_bound(const Number<std::int64_t>& bound);

template <>
struct LibraryWalk<Slice> : BytesAsStructure {};

/// Gives a local its first value. It does not outlive the staged bounds, which a copy would fix.
inline void initialise(const Slice& local, const Slice& value) {
  std::memcpy(const_cast<void*>(static_cast<const void*>(&local)), static_cast<const void*>(&value), sizeof value);
}

}  // namespace graph::staging
