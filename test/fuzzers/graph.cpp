// Any body of a saved graph is either an `Error`, or a model that is the same when it is saved again.
// The header is left out, since no mutation would get past its checksum.
#include <cstdlib>
#include <graph/graph.hpp>

#include "formats/saved/format.h"
#include "ir/text.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  graph::saved::Snapshot read;
  try {
    read = graph::saved::decode({reinterpret_cast<const char*>(bytes), size}, "");
  } catch (const graph::Error&) {
    return 0;
  }
  const graph::saved::Snapshot again = graph::saved::decode(encode(read.model, read.values), "");
  if (to_text(*again.model.graph) != to_text(*read.model.graph)) std::abort();
  return 0;
}
