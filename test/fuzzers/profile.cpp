// Any bytes are either an `Error`, or a profile that can be advised on.
#include <graph/graph.hpp>

#include "graphs/page.h"
#include "graphs/summary.h"
#include "memory_file.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  std::vector<graph::profile::Record> records;
  try {
    records = graph::profile::load_profile(graph::test::memory_file(bytes, size));
  } catch (const graph::Error&) {
    return 0;
  }
  graphlift::summary_of(records);
  graphlift::page_of(records);
  return 0;
}
