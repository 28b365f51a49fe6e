#pragma once

#include <string>

namespace graph::backends::gpu {

/// One of NVIDIA's shared libraries, which stays loaded until the process ends.
class Library {
 public:
  /// Looks where the loader does, and then where a toolkit or pip may have put it. Throws `Error`, which calls the
  /// library `role`, when it is nowhere. `companion` is a pattern for a file beside it, which it opens by name alone.
  Library(const char* file, const char* role, const char* companion = nullptr);

  template <class Function>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

 private:
  void* address_of(const char* symbol) const;

  const char* file_;
  void* handle_;
};

/// Throws `Error`: CUDA cannot be used, for this reason.
[[noreturn]] void unavailable(const std::string& reason);

}  // namespace graph::backends::gpu
