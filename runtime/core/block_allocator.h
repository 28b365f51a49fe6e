#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

#include "core/block_cache.h"

namespace graph::detail {

/// Takes memory from the thread's kept blocks, so that work which is repeated does not call `malloc`.
template <class T>
struct BlockAllocator {
  using value_type = T;

  BlockAllocator() = default;
  template <class Other>
  BlockAllocator(const BlockAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* const address = allocate_block(count * sizeof(T)).address;
    if (address == nullptr) throw std::bad_alloc();
    return static_cast<T*>(address);
  }
  void deallocate(T* address, std::size_t count) noexcept {
    free_block({static_cast<void*>(address), KeptBlocks::class_for(count * sizeof(T))});
  }
  bool operator==(const BlockAllocator&) const = default;
};

/// Like `std::make_unique_for_overwrite`, of numbers.
template <class T>
auto block_for_overwrite(std::size_t count) {
  const auto release = [count](T* address) { BlockAllocator<T>().deallocate(address, count); };
  return std::unique_ptr<T[], decltype(release)>(BlockAllocator<T>().allocate(count), release);
}

template <class T>
using BlockVector = std::vector<T, BlockAllocator<T>>;

}  // namespace graph::detail
