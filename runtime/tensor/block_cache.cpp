#include "tensor/block_cache.h"

#include <sys/mman.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <memory>
#include <utility>

namespace graph::detail {
namespace {

#if defined(__SANITIZE_ADDRESS__)
#define GRAPH_WATCHES_FREED_MEMORY
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define GRAPH_WATCHES_FREED_MEMORY
#endif
#endif

#ifdef GRAPH_WATCHES_FREED_MEMORY
constexpr std::size_t kMostKeptBytes = 0;
#else
constexpr std::size_t kMostKeptBytes = kMostBytesKeptByThread;
#endif
constexpr std::size_t kLeastBytes = 256, kLeastForHugePages = std::size_t{4} << 20;
/// Four sizes for each doubling from `kLeastBytes` on, up to 8 MB.
constexpr std::uint8_t kUnkept = 61;

constexpr std::size_t bytes_of(std::uint8_t size_class) {
  return (kLeastBytes / 4 * (4 + size_class % 4)) << (size_class / 4);
}

std::uint8_t class_for(std::size_t bytes) {
  if (bytes <= kLeastBytes) return 0;
  if (bytes > bytes_of(kUnkept - 1)) return kUnkept;
  const auto doublings = static_cast<unsigned>(std::bit_width((bytes - 1) / kLeastBytes)) - 1;
  return static_cast<std::uint8_t>(4 * doublings + ((bytes - 1) / (kLeastBytes / 4) >> doublings) - 3);
}

/// Each kept block starts with the address of the next of its size.
struct Kept {
  void clear() {
    for (void*& first : lists) {
      while (first != nullptr) std::free(std::exchange(first, *static_cast<void**>(first)));
    }
    bytes = 0;
  }

  std::array<void*, kUnkept> lists{};
  std::size_t bytes = 0;
};

/// Null until the thread first allocates, and again once it is ending.
constinit thread_local Kept* kept [[gnu::tls_model("initial-exec")]] = nullptr;
constinit thread_local bool has_started [[gnu::tls_model("initial-exec")]] = false;

struct Owner {
  Owner() { kept = &blocks; }
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() { std::exchange(kept, nullptr)->clear(); }

  Kept blocks;
};

/// Faulting in small pages can cost more than the op that fills them. It is only advice, so a failure is no matter.
void ask_for_huge_pages(void* memory, std::size_t size) {
  constexpr std::size_t kPage = 4096;
  if (std::align(kPage, kPage, memory, size) != nullptr) madvise(memory, size / kPage * kPage, MADV_HUGEPAGE);
}

[[gnu::noinline]] void* allocate_fresh(std::size_t bytes) {
  if (!std::exchange(has_started, true)) {
    thread_local Owner owner;
  }
  void* address = std::malloc(bytes);
  if (address != nullptr && bytes >= kLeastForHugePages) ask_for_huge_pages(address, bytes);
  return address;
}

}  // namespace

Allocation allocate_block(std::size_t bytes) {
  const std::uint8_t size_class = kMostKeptBytes > 0 ? class_for(bytes) : kUnkept;
  if (size_class == kUnkept) return {allocate_fresh(bytes), kUnkept};
  if (kept == nullptr || kept->lists[size_class] == nullptr) return {allocate_fresh(bytes_of(size_class)), size_class};
  void*& first = kept->lists[size_class];
  kept->bytes -= bytes_of(size_class);
  return {std::exchange(first, *static_cast<void**>(first)), size_class};
}

void free_block(Allocation block) noexcept {
  if (block.size_class == kUnkept || kept == nullptr) return std::free(block.address);
  // The sizes that it holds may be those of work that is over.
  if (kept->bytes + bytes_of(block.size_class) > kMostKeptBytes) kept->clear();
  kept->bytes += bytes_of(block.size_class);
  *static_cast<void**>(block.address) = std::exchange(kept->lists[block.size_class], block.address);
}

std::size_t release_kept_blocks() noexcept {
  if (kept == nullptr) return 0;
  const std::size_t bytes = kept->bytes;
  kept->clear();
  return bytes;
}

}  // namespace graph::detail
