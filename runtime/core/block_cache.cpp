#include "core/block_cache.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

namespace graph::detail {
namespace {

constexpr std::size_t kLeastForHugePages = std::size_t{4} << 20;

constinit thread_local bool has_started [[gnu::tls_model("initial-exec")]] = false;

struct Owner {
  Owner() { KeptBlocks::of_thread = &blocks; }
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() { std::exchange(KeptBlocks::of_thread, nullptr)->clear(); }

  KeptBlocks blocks;
};

/// Faulting in small pages can cost more than the op that fills them. It is only advice, so a failure is no matter.
void ask_for_huge_pages(void* memory, std::size_t size) {
  constexpr std::size_t kPage = 4096;
  if (std::align(kPage, kPage, memory, size) != nullptr) madvise(memory, size / kPage * kPage, MADV_HUGEPAGE);
}

}  // namespace

constinit thread_local KeptBlocks* KeptBlocks::of_thread = nullptr;

void KeptBlocks::clear() noexcept {
  for (void*& first : lists) {
    while (first != nullptr) std::free(std::exchange(first, *static_cast<void**>(first)));
  }
  bytes = 0;
}

void* allocate_fresh(std::size_t bytes) {
  if (!std::exchange(has_started, true)) {
    thread_local Owner owner;
  }
  void* address = std::malloc(bytes);
  if (address != nullptr && bytes >= kLeastForHugePages) ask_for_huge_pages(address, bytes);
  return address;
}

void keep_blocks_for(std::size_t bytes) noexcept {
  constexpr std::size_t kLimit = std::size_t{256} << 20;
  if (KeptBlocks* kept = KeptBlocks::of_thread)
    kept->most_bytes = std::clamp(kMostBytesKeptByThread + bytes, kept->most_bytes, kLimit);
}

std::size_t release_kept_blocks() noexcept {
  KeptBlocks* kept = KeptBlocks::of_thread;
  if (kept == nullptr) return 0;
  kept->most_bytes = kMostBytesKeptByThread;
  const std::size_t bytes = kept->bytes;
  kept->clear();
  return bytes;
}

}  // namespace graph::detail
