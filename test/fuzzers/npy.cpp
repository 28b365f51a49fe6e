// Any bytes are either a tensor that the file has room for, or an `Error`.
#include <cstdlib>
#include <graph/graph.hpp>

#include "memory_file.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  graph::Tensor x;
  try {
    x = graph::load_npy(graph::test::memory_file(bytes, size));
  } catch (const graph::Error&) {
    return 0;
  }
  if (x.to_vector<bool>().size() * dtype_size(x.dtype()) > size) std::abort();
  return 0;
}
