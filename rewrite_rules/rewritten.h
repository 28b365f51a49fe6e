#pragma once

#include <string>

namespace graphlift {

/// The text that is compiled in a source's place.
struct Rewritten {
  std::string text;
  /// Whether it holds the headers that `-include` names, so that it must be compiled without that flag.
  bool holds_forced_includes = false;
};

}  // namespace graphlift
