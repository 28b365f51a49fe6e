#include "call/log.h"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <mutex>
#include <string>

#include "core/raise.h"
#include "ir/text.h"

namespace graph::trace {
namespace {

/// Empty when there is no log.
std::string destination() {
  const char* setting = std::getenv("GRAPH_LOG");
  return setting != nullptr && std::string_view(setting) != "0" ? setting : "";
}

void append(const std::string& to, const std::string& entry) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (to == "1") {
    std::cerr << entry;
  } else if (std::ofstream file(to, std::ios::app); !(file << entry << std::flush)) {
    detail::raise("GRAPH_LOG: cannot write ", to);
  }
}

}  // namespace

void log_trace(const staging::Definition& function, std::uint64_t number, std::string_view reason) {
  if (const std::string to = destination(); !to.empty()) {
    append(to, detail::concatenate(function.file, ':', std::to_string(function.line), ": trace ",
                                   std::to_string(number), " of ", function.name, ": ", reason, '\n'));
  }
}

void log_graph(std::string_view stage, const ir::Graph& graph) {
  if (const std::string to = destination(); !to.empty()) {
    append(to, detail::concatenate(stage, ":\n", ir::to_text(graph)));
  }
}

}  // namespace graph::trace
