#pragma once

#include <string>

namespace graph::backends::gpu {

/// One of NVIDIA's shared libraries, which stays loaded until the process ends.
class Library {
 public:
  /// Looks where the loader does, and then in the toolkit that GraphLift was built with. Throws `Error`, which calls
  /// the library `role`, when it is in neither.
  Library(const char* file, const char* role);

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
