#pragma once

#include <stdexcept>
#include <string>

namespace graphlift {

/// The program's exit statuses.
inline constexpr int kExitClean = 0, kExitRefused = 1, kExitMisuse = 2;

/// A request that cannot be carried out whatever the sources say: a wrong flag, a missing file, an unwritable output.
class Misuse : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string in_quotes(const std::string& text) { return "'" + text + "'"; }

}  // namespace graphlift
