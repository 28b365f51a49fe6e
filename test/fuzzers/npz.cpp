// Any bytes are either tensors within the limit, or an `Error`.
#include <cstdlib>
#include <graph/graph.hpp>

#include "memory_file.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  constexpr std::size_t kMostGrowth = 1 << 20;
  std::map<std::string, graph::Tensor> tensors;
  try {
    tensors = graph::load_npz(graph::test::memory_file(bytes, size), kMostGrowth);
  } catch (const graph::Error&) {
    return 0;
  }
  std::size_t unpacked = 0;
  for (const auto& [name, x] : tensors) unpacked += x.to_vector<bool>().size() * dtype_size(x.dtype());
  if (unpacked > size + kMostGrowth) std::abort();
  return 0;
}
