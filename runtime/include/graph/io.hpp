#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "graph/tensor.hpp"

namespace graph {

/// Reads a file of `numpy.save`, in either element order and byte order.
Tensor load_npy(const std::string& path);

/// Writes a file for `numpy.load`. It replaces an existing file whole or not at all.
void save_npy(const std::string& path, const Tensor& x);

/// A map of tensors, as the parameter of a function that yields to a program's own (see `yielding.hpp`).
class NamedTensors : public std::map<std::string, Tensor> {
 public:
  using map::map;
  NamedTensors(const map& tensors) : map(tensors) {}
};

/// Reads a file of `numpy.savez` or `numpy.savez_compressed`. It throws, before it unpacks anything, for one that would
/// grow by more than `most_growth` bytes.
template <class = void>
std::map<std::string, Tensor> load_npz(const std::string& path, std::uint64_t most_growth = std::uint64_t{1} << 31U);

/// Writes a file for `numpy.load`. It replaces an existing file whole or not at all.
template <class = void>
void save_npz(const std::string& path, const NamedTensors& tensors, bool compresses = false);

/// Reads a safetensors file, or all the shards that a `.index.json` names. `F16` and `BF16` widen to `f32`, and `I8`,
/// `I16` and `U16` to `i32`. The tensors own their elements, so nothing that happens to the file later affects them.
std::map<std::string, Tensor> load_safetensors(const std::string& path);

struct AsStored {};
inline constexpr AsStored as_stored;

/// The same, but nothing widens.
std::map<std::string, Tensor> load_safetensors(const std::string& path, AsStored /*as_stored*/);

/// Writes a safetensors file. It replaces an existing file whole or not at all.
void save_safetensors(const std::string& path, const std::map<std::string, Tensor>& tensors);

}  // namespace graph
