#pragma once

#include <cstddef>

#include "graph/detail/array.hpp"

namespace graph::backends::jit {

/// Scratch memory for one run. A thread keeps its last arena for the next run of any graph, so that most runs allocate
/// none. A run that starts inside another one gets its own.
class Arena {
 public:
  /// Throws `Error` when there is not that much memory.
  explicit Arena(std::size_t bytes);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  void* data() const { return data_; }

 private:
  detail::Array memory_;
  void* data_ = nullptr;
};

}  // namespace graph::backends::jit
