#pragma once

namespace graph::parallel {

/// While one lives, a `fork` by another thread waits. Its child would otherwise inherit the locks that this thread
/// holds, with nobody to release them.
class ForkDelay {
 public:
  ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
  ~ForkDelay();
};

}  // namespace graph::parallel
