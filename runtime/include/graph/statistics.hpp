// Reductions over lists of axes, and further ones of the Python array API. `yielding.hpp` says why they are templates.
#pragma once

#include "graph/yielding.hpp"

namespace graph {

template <class = void>
Tensor sum(const TensorArgument& x, const Axes& axes, bool keepdims = false);
template <class = void>
Tensor prod(const TensorArgument& x, const Axes& axes, bool keepdims = false);
template <class = void>
Tensor mean(const TensorArgument& x, const Axes& axes, bool keepdims = false);
template <class = void>
Tensor max(const TensorArgument& x, const Axes& axes, bool keepdims = false);
template <class = void>
Tensor min(const TensorArgument& x, const Axes& axes, bool keepdims = false);
template <class = void>
Tensor any(const TensorArgument& x, const Axes& axes, bool keepdims = false);
template <class = void>
Tensor all(const TensorArgument& x, const Axes& axes, bool keepdims = false);
template <class = void>
Tensor norm(const TensorArgument& x, const Axes& axes, bool keepdims = false);
template <class = void>
Tensor logsumexp(const TensorArgument& x, const Axes& axes, bool keepdims = false);
template <class = void>
Tensor argmax(const TensorArgument& x, None axis, bool keepdims = false);
template <class = void>
Tensor argmin(const TensorArgument& x, None axis, bool keepdims = false);
template <class = void>
Tensor count_nonzero(const TensorArgument& x, const Axes& axes = none, bool keepdims = false);
/// The squared deviations' sum, over their number less the correction.
template <class = void>
Tensor var(const TensorArgument& x, const Axes& axes = none, bool keepdims = false, double correction = 0);
template <class = void>
Tensor stddev(const TensorArgument& x, const Axes& axes = none, bool keepdims = false, double correction = 0);

/// With `include_initial`, the result starts with the sum or the product of nothing.
template <class = void>
Tensor cumsum(const TensorArgument& x, Setting<HostInt> axis, Setting<DType> dtype = none,
              bool include_initial = false);
template <class = void>
Tensor cumprod(const TensorArgument& x, Setting<HostInt> axis = -1, Setting<DType> dtype = none,
               bool include_initial = false);
/// The `n`-th differences of neighbours.
template <class = void>
Tensor diff(const TensorArgument& x, HostInt axis = -1, HostInt n = 1, const OptionalTensor& prepend = none,
            const OptionalTensor& append = none);

}  // namespace graph
