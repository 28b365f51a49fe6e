#pragma once

#include <map>
#include <string>

#include "graph/tensor.hpp"

namespace graph {

/// Reads a file of `numpy.save`, in either element order and byte order.
Tensor load_npy(const std::string& path);

/// Writes a file for `numpy.load`. It replaces an existing file whole or not at all.
void save_npy(const std::string& path, const Tensor& x);

/// Reads a safetensors file. `F16` and `BF16` widen to `f32`, and `I8`, `I16` and `U16` to `i32`. The tensors own their
/// elements, so nothing that happens to the file later affects them.
std::map<std::string, Tensor> load_safetensors(const std::string& path);

/// Writes a safetensors file. It replaces an existing file whole or not at all.
void save_safetensors(const std::string& path, const std::map<std::string, Tensor>& tensors);

}  // namespace graph
