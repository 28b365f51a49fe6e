#pragma once

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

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

  /// Null when memory has run out. It may take the memory of an empty one among the run's stacks.
  void* push(std::size_t bytes, std::span<Stack> all) {
    if (size_ + bytes > capacity_ && !take_memory(size_ + bytes, all) && !grow(2 * (size_ + bytes))) return nullptr;
    size_ += bytes;
    return data_ + size_ - bytes;
  }

  /// Null when it is empty, which only a malformed file can bring about.
  void* pop(std::size_t bytes) { return size_ >= bytes ? data_ + (size_ -= bytes) : nullptr; }

  detail::BlockVector<detail::Array> arrays;

 private:
  /// Each checkpoint's gradient fills and empties stacks of its own, which would otherwise add up.
  [[gnu::noinline]] bool take_memory(std::size_t needed, std::span<Stack> all) {
    constexpr std::size_t kLeastWorthLooking = std::size_t{1} << 16;
    if (needed < kLeastWorthLooking) return false;
    const auto idle =
        std::ranges::find_if(all, [&](const Stack& each) { return each.size_ == 0 && each.capacity_ >= needed; });
    if (idle == all.end()) return false;
    if (size_ > 0) std::memcpy(idle->data_, data_, size_);
    std::swap(data_, idle->data_);
    std::swap(capacity_, idle->capacity_);
    std::swap(size_class_, idle->size_class_);
    return true;
  }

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
