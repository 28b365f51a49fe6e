// Each thread keeps the blocks that its arrays give back. A small one is then had sooner than from `malloc`, and a
// large one is still in the CPU's cache, and its pages need not be faulted in again.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>

#if defined(__SANITIZE_ADDRESS__)
#define GRAPH_WATCHES_FREED_MEMORY
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define GRAPH_WATCHES_FREED_MEMORY
#endif
#endif

namespace graph::detail {

inline constexpr std::size_t kMostBytesKeptByThread = std::size_t{32} << 20;

struct Allocation {
  void* address;  ///< Null when there is no memory.
  std::uint8_t size_class;
};

struct KeptBlocks {
  static constexpr std::size_t kLeastBytes = 256;
  /// Four sizes for each doubling from `kLeastBytes` on, up to 8 MB.
  static constexpr std::uint8_t kUnkept = 61;

  static constexpr std::size_t bytes_of(std::uint8_t size_class) {
    return (kLeastBytes / 4 * (4 + size_class % 4)) << (size_class / 4);
  }
  static std::uint8_t class_for([[maybe_unused]] std::size_t bytes) {
#ifdef GRAPH_WATCHES_FREED_MEMORY
    return kUnkept;
#else
    if (bytes <= kLeastBytes) return 0;
    if (bytes > bytes_of(kUnkept - 1)) return kUnkept;
    const auto doublings = static_cast<unsigned>(std::bit_width((bytes - 1) / kLeastBytes)) - 1;
    return static_cast<std::uint8_t>(4 * doublings + ((bytes - 1) / (kLeastBytes / 4) >> doublings) - 3);
#endif
  }
  void clear() noexcept;

  /// Null until the thread first allocates, and again once it is ending.
  static constinit thread_local KeptBlocks* of_thread [[gnu::tls_model("initial-exec")]];

  /// Each kept block starts with the address of the next of its size.
  std::array<void*, kUnkept> lists{};
  std::size_t bytes = 0, most_bytes = kMostBytesKeptByThread;
};

void* allocate_fresh(std::size_t bytes);

[[gnu::always_inline]] inline Allocation allocate_block(std::size_t bytes) {
  const std::uint8_t size_class = KeptBlocks::class_for(bytes);
  if (size_class == KeptBlocks::kUnkept) return {allocate_fresh(bytes), size_class};
  KeptBlocks* kept = KeptBlocks::of_thread;
  bytes = KeptBlocks::bytes_of(size_class);
  if (kept == nullptr || kept->lists[size_class] == nullptr) return {allocate_fresh(bytes), size_class};
  void*& first = kept->lists[size_class];
  kept->bytes -= bytes;
  return {std::exchange(first, *static_cast<void**>(first)), size_class};
}

/// On any thread.
[[gnu::always_inline]] inline void free_block(Allocation block) noexcept {
  KeptBlocks* kept = KeptBlocks::of_thread;
  if (block.size_class == KeptBlocks::kUnkept || kept == nullptr) return std::free(block.address);
  const std::size_t bytes = KeptBlocks::bytes_of(block.size_class);
  // The sizes that it holds may be those of work that is over.
  if (kept->bytes + bytes > kept->most_bytes) kept->clear();
  kept->bytes += bytes;
  *static_cast<void**>(block.address) = std::exchange(kept->lists[block.size_class], block.address);
}

/// Lets this thread also keep so much, up to a limit, for work that is known to need it again.
void keep_blocks_for(std::size_t bytes) noexcept;

/// Gives this thread's kept blocks back to `malloc`, and returns their size.
std::size_t release_kept_blocks() noexcept;

}  // namespace graph::detail
