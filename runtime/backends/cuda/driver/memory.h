// The GPU's memory. Freed blocks are kept for reuse, which is safe at once because all work is on one stream.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>

#include "ir/type.h"

namespace graph::backends::gpu {

using detail::Array;

/// A block, 256-byte aligned. An empty one has no address.
class Memory {
 public:
  Memory() = default;
  /// Needs a `Current`. Throws `Error` when the GPU has no room even after all that is idle has been freed.
  explicit Memory(std::size_t bytes);

  char* address() const { return block_.get(); }

 private:
  struct Recycle {
    void operator()(char* address) const noexcept;
    std::size_t bytes;
  };

  std::unique_ptr<char, Recycle> block_;
};

/// The host's memory, which kernels use under the same address.
class Pinned {
 public:
  Pinned() = default;
  /// Needs a `Current`.
  explicit Pinned(std::size_t bytes);

  char* address() const { return block_.get(); }

 private:
  struct Free {
    void operator()(char* address) const noexcept;
  };

  std::unique_ptr<char, Free> block_;
};

/// While it lives, its function is asked to free what is idle when the GPU runs out of memory.
class Reclaimer {
 public:
  explicit Reclaimer(std::function<void()> free_idle);
  Reclaimer(const Reclaimer&) = delete;
  Reclaimer& operator=(const Reclaimer&) = delete;
  ~Reclaimer();

 private:
  std::list<std::function<void()>>::iterator position_;
};

/// Copies the smallest tensors that are still alive to the host, up to 256 MB of them, for when the driver is gone.
void save_small_tensors() noexcept;

// These need a `Current`.

/// Uninitialised elements on the GPU. An array without elements stays on the host.
Array device_array(const ir::Type& type);
/// The array itself if it is on the GPU already.
Array uploaded(const Array& array);
/// A copy of one that is on the GPU.
Array duplicated(const Array& array);
void upload(void* to, const void* from, std::size_t bytes);
void fill_with_zeros(void* address, std::size_t bytes);

}  // namespace graph::backends::gpu
