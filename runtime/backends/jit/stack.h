#pragma once

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "core/block_allocator.h"
#include "graph/detail/array.hpp"

namespace graph::backends::jit {

/// Entries of one size, end to end, or else arrays of an open type.
class Stack {
 public:
  Stack() = default;
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;
  ~Stack() { detail::free_block({data_, size_class_}); }

  /// Null when memory has run out.
  void* push(std::size_t bytes) {
    if (size_ + bytes > capacity_ && !grow(2 * (size_ + bytes))) return nullptr;
    size_ += bytes;
    return data_ + size_ - bytes;
  }

  /// Null when it is empty, which only a malformed file can bring about.
  void* pop(std::size_t bytes) { return size_ >= bytes ? data_ + (size_ -= bytes) : nullptr; }

  detail::BlockVector<detail::Array> arrays;

 private:
  [[gnu::noinline]] bool grow(std::size_t wanted) {
    constexpr std::size_t kLeast = 1024, kMostCopied = std::size_t{1} << 20;
    wanted = std::max(wanted, kLeast);
    // A small stack is a block that the thread keeps. `realloc` moves a large one's pages without copying them.
    const bool is_small = wanted <= kMostCopied;
    const detail::Allocation grown = is_small
                                         ? detail::allocate_block(wanted)
                                         : detail::Allocation{std::realloc(data_, wanted), detail::KeptBlocks::kUnkept};
    if (grown.address == nullptr) return false;
    if (is_small && data_ != nullptr) {
      std::memcpy(grown.address, data_, size_);
      detail::free_block({data_, size_class_});
    }
    data_ = static_cast<std::byte*>(grown.address);
    size_class_ = grown.size_class;
    capacity_ = wanted;
    ask_for_huge_pages();
    return true;
  }

  /// Faulting in small pages costs as much as the loop that fills them. The advice covers the whole of the block's
  /// mapping, which could not be moved if it were split.
  void ask_for_huge_pages() const {
    constexpr std::size_t kLeastMapped = std::size_t{32} << 20, kPage = 4096;
    if (capacity_ < kLeastMapped) return;
    const std::size_t before = reinterpret_cast<std::uintptr_t>(data_) % kPage;
    madvise(data_ - before, before + malloc_usable_size(data_), MADV_HUGEPAGE);
  }

  std::byte* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
  std::uint8_t size_class_ = detail::KeptBlocks::kUnkept;
};

}  // namespace graph::backends::jit
