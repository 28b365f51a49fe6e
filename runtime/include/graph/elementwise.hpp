// Further elementwise functions of the Python array API. `yielding.hpp` says why they are templates.
#pragma once

#include "graph/yielding.hpp"

namespace graph {

// These give floats.

template <class = void>
Tensor tan(const TensorArgument& x);
template <class = void>
Tensor asin(const TensorArgument& x);
template <class = void>
Tensor acos(const TensorArgument& x);
template <class = void>
Tensor atan(const TensorArgument& x);
template <class = void>
Tensor sinh(const TensorArgument& x);
template <class = void>
Tensor cosh(const TensorArgument& x);
template <class = void>
Tensor asinh(const TensorArgument& x);
template <class = void>
Tensor acosh(const TensorArgument& x);
template <class = void>
Tensor atanh(const TensorArgument& x);
template <class = void>
Tensor expm1(const TensorArgument& x);
template <class = void>
Tensor log2(const TensorArgument& x);
template <class = void>
Tensor log10(const TensorArgument& x);
template <class = void>
Tensor reciprocal(const TensorArgument& x);
template <class = void>
Tensor erfc(const TensorArgument& x);
template <class = void>
Tensor erfinv(const TensorArgument& x);
template <class = void>
Tensor lgamma(const TensorArgument& x);
template <class = void>
Tensor atan2(const TensorArgument& y, const TensorArgument& x);
template <class = void>
Tensor copysign(const TensorArgument& magnitude, const TensorArgument& sign);
template <class = void>
Tensor nextafter(const TensorArgument& from, const TensorArgument& towards);
template <class = void>
Tensor hypot(const TensorArgument& a, const TensorArgument& b);
template <class = void>
Tensor logaddexp(const TensorArgument& a, const TensorArgument& b);

// These keep the dtype.

template <class = void>
Tensor trunc(const TensorArgument& x);
/// Python's `//` and `%`: the quotient rounds down, and the remainder has the divisor's sign.
template <class = void>
Tensor floor_divide(const TensorArgument& a, const TensorArgument& b);
template <class = void>
Tensor mod(const TensorArgument& a, const TensorArgument& b);
/// Either bound may be `none`.
template <class = void>
Tensor clip(const TensorArgument& x, const OptionalTensor& low = none, const OptionalTensor& high = none);

// These give booleans.

template <class = void>
Tensor isinf(const TensorArgument& x);
template <class = void>
Tensor signbit(const TensorArgument& x);
template <class = void>
Tensor logical_not(const TensorArgument& x);
template <class = void>
Tensor logical_and(const TensorArgument& a, const TensorArgument& b);
template <class = void>
Tensor logical_or(const TensorArgument& a, const TensorArgument& b);
template <class = void>
Tensor logical_xor(const TensorArgument& a, const TensorArgument& b);

}  // namespace graph
