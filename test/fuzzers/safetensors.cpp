// Any bytes are either tensors that the file has room for, or an `Error`.
#include <cstdlib>
#include <graph/graph.hpp>

#include "memory_file.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  std::map<std::string, graph::Tensor> tensors;
  try {
    tensors = graph::load_safetensors(graph::test::memory_file(bytes, size));
  } catch (const graph::Error&) {
    return 0;
  }
  std::size_t elements = 0;
  for (const auto& [name, x] : tensors) elements += x.to_vector<bool>().size();
  if (elements > size) std::abort();
  return 0;
}
