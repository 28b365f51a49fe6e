#pragma once

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "graph/detail/array.hpp"

namespace graph::backends::jit {

/// Entries of one size, end to end, or else arrays of an open type.
class Stack {
 public:
  Stack() = default;
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;
  ~Stack() { std::free(data_); }

  /// Null when memory has run out.
  void* push(std::size_t bytes) {
    if (size_ + bytes > capacity_) {
      constexpr std::size_t kLeast = 1024;
      // `realloc` moves a large block's pages without copying them.
      const std::size_t wanted = std::max(2 * (size_ + bytes), kLeast);
      void* grown = std::realloc(data_, wanted);
      if (grown == nullptr) return nullptr;
      data_ = static_cast<std::byte*>(grown);
      capacity_ = wanted;
      ask_for_huge_pages();
    }
    size_ += bytes;
    return data_ + size_ - bytes;
  }

  /// Null when it is empty, which only a malformed file can bring about.
  void* pop(std::size_t bytes) { return size_ >= bytes ? data_ + (size_ -= bytes) : nullptr; }

  std::vector<detail::Array> arrays;

 private:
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
};

}  // namespace graph::backends::jit
