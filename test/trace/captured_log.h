#pragma once

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace graph::testing {

/// Collects the standard error stream, with `GRAPH_LOG` set as given, for as long as it lives.
class CapturedLog {
 public:
  explicit CapturedLog(const char* setting = "1") { setenv("GRAPH_LOG", setting, 1); }
  CapturedLog(const CapturedLog&) = delete;
  CapturedLog& operator=(const CapturedLog&) = delete;
  ~CapturedLog() {
    unsetenv("GRAPH_LOG");
    std::cerr.rdbuf(usual_);
  }

  std::string text() const { return text_.str(); }

  /// The rest of each line that holds the mark.
  std::vector<std::string> after(std::string_view mark) const {
    std::vector<std::string> found;
    std::istringstream lines(text());
    for (std::string line; std::getline(lines, line);) {
      if (const auto at = line.find(mark); at != std::string::npos) found.push_back(line.substr(at + mark.size()));
    }
    return found;
  }

  /// Why each trace of the function was made.
  std::vector<std::string> reasons(const std::string& function) const { return after(" of " + function + ": "); }

 private:
  std::ostringstream text_;
  std::streambuf* usual_ = std::cerr.rdbuf(text_.rdbuf());
};

}  // namespace graph::testing
