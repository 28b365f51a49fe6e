#include "cuda/stand_in/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>

#include "cuda/stand_in/device.h"

namespace stand_in {
namespace {

constexpr std::size_t kPage = 4096, kAddressSpace = std::size_t{64} << 30, kMostPoisoned = std::size_t{8} << 20;

void* reserve(void* address, std::size_t bytes, int flags) {
  return mmap(address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

/// It stays unmapped until it is given out, so that a program may limit its address space. Linux fills such a gap from
/// its far end.
char* find_gap() {
  void* const gap = reserve(nullptr, 2 * kAddressSpace, 0);
  munmap(gap, 2 * kAddressSpace);
  return static_cast<char*>(gap);
}

struct Memory {
  /// No address is given out twice, so that a use after `cuMemFree` shows.
  char* space = find_gap();
  std::size_t used = 0, open = 0, openings = 0;
  std::map<const void*, Region> regions;
  std::array<Region*, 256> recent{};
};

Memory& memory() {
  static auto* const kMemory = new Memory;
  return *kMemory;
}

char* as_pointer(CUdeviceptr address) { return std::bit_cast<char*>(address); }

std::size_t remove_region(const void* address, bool is_pinned) {
  drain();
  const auto found = memory().regions.find(address);
  require(found != memory().regions.end() && found->second.is_pinned == is_pinned, "a free of what was not allocated");
  const std::size_t bytes = found->second.bytes;
  memory().regions.erase(found);
  memory().recent = {};
  return bytes;
}

CUresult transfer(CUstream stream, const std::function<void()>& body) {
  return call([&] {
    require(stream->capture == nullptr, "the stand-in captures only products");
    ++controls().copies;
    body();
  });
}

}  // namespace

Region* find_region(const void* address, std::size_t bytes) {
  Memory& all = memory();
  Region*& recent = all.recent[reinterpret_cast<std::uintptr_t>(address) / kPage % all.recent.size()];
  if (recent != nullptr && recent->holds(address, bytes)) return recent;
  auto found = all.regions.upper_bound(address);
  if (found == all.regions.begin()) return nullptr;
  --found;
  if (!found->second.holds(address, bytes)) return nullptr;
  return recent = &found->second;
}

void require_on_device(const void* address, std::size_t bytes) {
  const Region* region = find_region(address, bytes);
  require(region != nullptr && !region->is_pinned, "an address range outside the device's allocations");
}

OpenMemory::OpenMemory() {
  Memory& all = memory();
  if (std::exchange(all.open, all.used) < all.used) mprotect(all.space, all.used, PROT_READ | PROT_WRITE);
}

// Closing it takes longer than most kernels, so a long run does it only now and then.
OpenMemory::~OpenMemory() {
  constexpr std::size_t kAlwaysClosed = 1000, kPeriod = 61;
  Memory& all = memory();
  ++all.openings;
  if (all.openings > kAlwaysClosed && all.openings % kPeriod != 0) return;
  mprotect(all.space, std::exchange(all.open, 0), PROT_NONE);
}

}  // namespace stand_in

using namespace stand_in;

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  return call([&] {
    require(bytes > 0, "an allocation of nothing");
    char* begin = memory().space + memory().used;
    const std::size_t with_guard = (bytes / kPage + 2) * kPage;
    require(bytes <= kAddressSpace && controls().memory_in_use + bytes <= controls().memory_limit &&
                memory().used + with_guard <= kAddressSpace && reserve(begin, with_guard, MAP_FIXED_NOREPLACE) == begin,
            "out of memory", CUDA_ERROR_OUT_OF_MEMORY);
    memory().used += with_guard;
    memory().regions[begin] = {begin, bytes};
    controls().memory_in_use += bytes;
    ++controls().allocations;
    enqueue([=] { std::memset(begin, kPoison, std::min(bytes, kMostPoisoned)); });
    *address = reinterpret_cast<CUdeviceptr>(begin);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return call([&] {
    const std::size_t bytes = remove_region(as_pointer(address), /*is_pinned=*/false);
    madvise(as_pointer(address), bytes, MADV_DONTNEED);
    controls().memory_in_use -= bytes;
  });
}

CUresult cuMemHostAlloc(void** address, std::size_t bytes, unsigned /*flags*/) {
  return call([&] {
    auto* begin = static_cast<char*>(std::malloc(bytes));
    require(begin != nullptr, "out of memory", CUDA_ERROR_OUT_OF_MEMORY);
    *address = std::memset(begin, controls().instead_of_work != nullptr ? 0 : kPoison, bytes);
    memory().regions[begin] = {begin, bytes, true};
    ++controls().allocations;
  });
}

CUresult cuMemFreeHost(void* address) {
  return call([&] {
    remove_region(address, /*is_pinned=*/true);
    std::free(address);
  });
}

// NOLINTNEXTLINE(readability-non-const-parameter): CUDA declares it.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** answers, CUdeviceptr address) {
  return call([&] {
    require(count == 1 && *attributes == CU_POINTER_ATTRIBUTE_MEMORY_TYPE, "the stand-in knows only memory's type");
    unsigned& type = *static_cast<unsigned*>(*answers);
    type = 0;
    if (const Region* region = find_region(as_pointer(address), 1)) {
      type = region->is_pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    }
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  return transfer(stream, [&] {
    require_on_device(as_pointer(to), bytes);
    // Only pageable memory is read at once.
    if (find_region(from, bytes) != nullptr) return enqueue([=] { std::memcpy(as_pointer(to), from, bytes); });
    enqueue([to, staged = std::string(static_cast<const char*>(from), bytes)] {
      staged.copy(as_pointer(to), staged.size());
    });
  });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return transfer(stream, [&] {
    require_on_device(as_pointer(from), bytes);
    enqueue([=] { std::memcpy(to, as_pointer(from), bytes); });
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return transfer(stream, [&] {
    require_on_device(as_pointer(to), bytes);
    require_on_device(as_pointer(from), bytes);
    enqueue([=] { std::memcpy(as_pointer(to), as_pointer(from), bytes); });
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, std::size_t bytes, CUstream stream) {
  return transfer(stream, [&] {
    require_on_device(as_pointer(to), bytes);
    enqueue([=] { std::memset(as_pointer(to), byte, bytes); });
  });
}
