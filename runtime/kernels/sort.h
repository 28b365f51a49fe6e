#pragma once

#include "graph/detail/array.hpp"

namespace graph::kernels {

/// The kernel of `argsort`.
detail::Array sorting_order(const detail::Array& x, int axis);

}  // namespace graph::kernels
