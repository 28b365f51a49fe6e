// The parts of complex tensors, and the bits of any.
#pragma once

#include "graph/yielding.hpp"

namespace graph {

/// Of a real tensor, these give itself, zeros and itself.
template <class = void>
Tensor real(const TensorArgument& x);
template <class = void>
Tensor imag(const TensorArgument& x);
template <class = void>
Tensor conj(const TensorArgument& x);

/// The same bits as elements of another dtype of the same size.
template <class = void>
Tensor bitcast(const TensorArgument& x, DType dtype);

}  // namespace graph
