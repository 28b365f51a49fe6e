#pragma once

#include "graph/detail/array.hpp"

namespace graph::kernels {

/// The kernel of `argsort`.
detail::Array sorting_order(const detail::Array& x, int axis);

/// The kernel of `arg_top_k`: the positions of the `count` largest or smallest elements of each line, from the most
/// extreme on. NaN is largest, and the first of equal elements comes first.
detail::Array extreme_positions(const detail::Array& x, int axis, std::int64_t count, bool finds_largest);
/// Whether that is quicker than sorting lines of this size.
constexpr bool is_worth_selecting(std::int64_t count, std::int64_t size) { return count > 0 && count <= size / 4; }

}  // namespace graph::kernels
