#pragma once

#include <string>

#include "graph/tensor.hpp"

namespace graph {

/// Reads a file of `numpy.save`, in either element order and byte order.
Tensor load_npy(const std::string& path);

/// Writes a file for `numpy.load`. It replaces an existing file whole or not at all.
void save_npy(const std::string& path, const Tensor& x);

}  // namespace graph
