#pragma once

#include <cstddef>
#include <string>

namespace graphlift {

enum class Colour { automatic, always, never };

/// Clang's flag for that choice. `automatic` is for colour when the standard error is a terminal and `NO_COLOR` is
/// unset.
std::string colour_flag(Colour choice);

/// A line at the bottom of the standard error that is written over, if that is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(std::size_t done, std::size_t total, const std::string& file);
  void clear();

 private:
  bool is_enabled_, is_shown_ = false;
};

}  // namespace graphlift
