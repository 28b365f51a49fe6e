// Each thread keeps the blocks that its arrays give back. A small one is then had sooner than from `malloc`, and a
// large one is still in the CPU's cache, and its pages need not be faulted in again.
#pragma once

#include <cstddef>
#include <cstdint>

namespace graph::detail {

inline constexpr std::size_t kMostBytesKeptByThread = std::size_t{32} << 20;

struct Allocation {
  void* address;  ///< Null when there is no memory.
  std::uint8_t size_class;
};

Allocation allocate_block(std::size_t bytes);
/// On any thread.
void free_block(Allocation block) noexcept;
/// Gives this thread's kept blocks back to `malloc`, and returns their size.
std::size_t release_kept_blocks() noexcept;

}  // namespace graph::detail
