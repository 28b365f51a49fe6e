// Sorting, searching and sets, as in the Python array API. `yielding.hpp` says why these are templates. Positions and
// counts are `i64`, and NaN sorts last.
#pragma once

#include <string_view>
#include <vector>

#include "graph/aggregates.hpp"
#include "graph/yielding.hpp"

namespace graph {

/// Always stable.
template <class = void>
Tensor sort(const TensorArgument& x, HostInt axis, bool descending, bool stable = true);
template <class = void>
Tensor argsort(const TensorArgument& x, HostInt axis, bool descending, bool stable = true);

/// For each axis, the positions on it of the elements that are not zero.
template <class = void>
std::vector<Tensor> nonzero(const TensorArgument& x);
/// Where each value would go into an ascending vector: to the "left" or the "right" of its equals.
template <class = void>
Tensor searchsorted(const TensorArgument& sorted, const TensorArgument& values, std::string_view side = "left",
                    const OptionalTensor& sorter = none);
/// The piecewise linear function through the points `(xp, fp)`, which is constant beyond them. `xp` ascends.
template <class = void>
Tensor interp(const TensorArgument& x, const TensorArgument& xp, const TensorArgument& fp);
template <class = void>
Tensor isin(const TensorArgument& x, const TensorArgument& set, bool invert = false);
/// How often each of 0, ..., length - 1 occurs in a vector of them.
template <class = void>
Tensor bincount(const TensorArgument& x, HostInt length);

/// The distinct values, ascending. Each NaN is distinct.
template <class = void>
Tensor unique_values(const TensorArgument& x);
template <class = void>
UniqueCounts unique_counts(const TensorArgument& x);
/// `values[inverse_indices]` is `x`.
template <class = void>
UniqueInverse unique_inverse(const TensorArgument& x);
/// `indices` has each value's first position in row-major order.
template <class = void>
UniqueAll unique_all(const TensorArgument& x);

}  // namespace graph
