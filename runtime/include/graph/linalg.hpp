// Linear algebra, by the names of the Python array API. Each function takes a batch of matrices in its last two axes.
#pragma once

#include <utility>

#include "graph/tensor.hpp"

namespace graph::linalg {

/// Q with orthonormal columns and upper triangular R, whose product is `a`. Their common size is the smaller of its
/// two.
std::pair<Tensor, Tensor> qr(const Tensor& a);

}  // namespace graph::linalg
