#include "trace/dump.h"

#include <cstdlib>
#include <fstream>
#include <mutex>

#include "ir/text.h"
#include "tensor/raise.h"

namespace graph::trace {

void dump_if_asked(const ir::Graph& graph) {
  const char* path = std::getenv("GRAPH_DUMP");
  if (path == nullptr || *path == '\0') return;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::ofstream file(path, std::ios::app);
  if (!(file << ir::to_text(graph) << std::flush)) detail::raise("GRAPH_DUMP: cannot write ", path);
}

}  // namespace graph::trace
