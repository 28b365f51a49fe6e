#include "call/report.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <mutex>
#include <system_error>
#include <vector>

#include "call/cache.h"
#include "core/launcher.h"

namespace graph::trace {
namespace {

class Report {
 public:
  Report() noexcept {
    const char* path = std::getenv("GRAPH_REPORT");
    std::error_code ignored;
    if (path != nullptr && *path != '\0') path_ = std::filesystem::absolute(detail::for_this_rank(path), ignored);
  }

  bool is_wanted() const { return !path_.empty(); }

  void finish() {
    if (is_wanted() && !write()) (void)std::fprintf(stderr, "GRAPH_REPORT: cannot write %s\n", path_.c_str());
  }

  void add(const staging::Function::Cache& function) {
    const std::scoped_lock lock(mutex_);
    functions_.push_back(&function);
  }

 private:
  bool write() {
    const std::scoped_lock lock(mutex_);
    std::ofstream file(path_);
    file.imbue(std::locale::classic());
    file << R"({"functions": [)";
    for (const staging::Function::Cache* function : functions_) {
      const auto statistics = function->statistics();
      // A C++ name has no control characters, so escaping quotes and backslashes is enough.
      file << (function == functions_.front() ? "\n" : ",\n") << R"(  {"name": )" << std::quoted(function->name())
           << R"(, "calls": )" << statistics.calls << R"(, "traces": )" << statistics.traces << R"(, "nodes": )"
           << statistics.nodes << R"(, "backend": )" << std::quoted(statistics.backend);
      if (const auto& [name, reason] = statistics.route; !name.empty()) {
        file << R"(, "route": )" << std::quoted(name) << R"(, "reason": )" << std::quoted(reason);
      }
      file << '}';
    }
    return static_cast<bool>(file << "\n]}\n" << std::flush);
  }

  std::filesystem::path path_;
  std::mutex mutex_;
  std::vector<const staging::Function::Cache*> functions_;
};

/// Never destroyed, like the caches that it lists.
Report& report() {
  static auto* const kReport = new Report;
  return *kReport;
}

/// Made when the library is loaded, and so destroyed after the program's own statics have made their last calls.
const struct AtExit {
  AtExit() noexcept { report(); }
  ~AtExit() { report().finish(); }
} kAtExit;

}  // namespace

bool is_reporting() { return report().is_wanted(); }

void write_report() { report().finish(); }

void add_to_report(const staging::Function::Cache& function) { report().add(function); }

}  // namespace graph::trace
