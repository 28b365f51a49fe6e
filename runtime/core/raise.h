#pragma once

#include <sstream>
#include <string>

namespace graph::detail {

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// Knows which line of the user's an error belongs to.
class ErrorLocator {
 public:
  /// The message behind that file and line.
  virtual std::string located(const std::string& message) const = 0;

 protected:
  ~ErrorLocator() = default;
};

/// This thread's, while it traces.
extern constinit thread_local const ErrorLocator* error_locator;

[[noreturn]] void raise_text(const std::string& message);

/// Throws `Error` with the streamed parts, after the user's file and line while tracing.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void raise(const Parts&... parts) {
  raise_text(concatenate(parts...));
}

}  // namespace graph::detail
