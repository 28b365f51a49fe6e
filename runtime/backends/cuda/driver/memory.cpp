#include "backends/cuda/driver/memory.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "backends/cuda/driver/context.h"
#include "core/buffer_owner.h"
#include "core/raise.h"

namespace graph::backends::gpu {
namespace {

CUdeviceptr as_handle(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

/// Another library may hand over memory that it has pinned, or pin ours. The driver has no type for any other.
bool is_pageable(const void* address) {
  CUpointer_attribute wanted = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void* answer = &type;
  check(driver().describe_address(1, &wanted, &answer, as_handle(address)), "look up an address");
  return type == 0;
}

/// Sizes that are close share their blocks, at a waste of an eighth at most.
std::size_t size_class(std::size_t bytes) {
  constexpr std::size_t kLeastStep = 512;
  const std::size_t step = std::max(std::bit_floor(bytes) / 8, kLeastStep);
  return (bytes + step - 1) / step * step;
}

class Allocator {
 public:
  char* take(std::size_t bytes) {
    if (char* kept = take_kept(bytes)) return kept;
    CUdeviceptr address = 0;
    CUresult result = driver().allocate(&address, bytes);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
      free_idle();
      result = driver().allocate(&address, bytes);
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY) detail::raise("out of memory on cuda, for ", bytes, " bytes");
    check(result, "allocate memory");
    return std::bit_cast<char*>(address);
  }

  void keep(char* address, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    kept_[bytes].push_back(address);
  }

  std::mutex reclaimers_mutex;
  std::list<std::function<void()>> reclaimers;

 private:
  char* take_kept(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::vector<char*>& blocks = kept_[bytes];
    if (blocks.empty()) return nullptr;
    char* address = blocks.back();
    blocks.pop_back();
    return address;
  }

  void free_idle() {
    {
      const std::scoped_lock lock(reclaimers_mutex);
      for (const auto& reclaim : reclaimers) reclaim();
    }
    const std::scoped_lock lock(mutex_);
    // Work that was asked for before a block came back may still be using it.
    wait_for_gpu();
    for (const auto& [bytes, blocks] : std::exchange(kept_, {})) {
      for (const char* address : blocks) driver().free(as_handle(address));
    }
  }

  std::mutex mutex_;
  std::unordered_map<std::size_t, std::vector<char*>> kept_;
};

/// Never destroyed, since a static tensor may outlive it.
Allocator& allocator() {
  static auto* const kAllocator = new Allocator;
  return *kAllocator;
}

class Elements;

/// Never destroyed, like the allocator.
struct Living {
  std::mutex mutex;
  std::list<Elements*> all;
}& living = *new Living;

class Elements final : public detail::DeviceBufferOwner {
 public:
  explicit Elements(std::size_t size) : bytes(size), memory(size) {
    const std::scoped_lock lock(living.mutex);
    position_ = living.all.insert(living.all.end(), this);
  }
  Elements(const Elements&) = delete;
  Elements& operator=(const Elements&) = delete;
  ~Elements() override {
    const std::scoped_lock lock(living.mutex);
    living.all.erase(position_);
  }

  void download(void* to, const void* from, std::size_t count) const override {
    if (!saved.empty()) {
      std::memcpy(to, saved.data() + (static_cast<const char*>(from) - memory.address()), count);
      return;
    }
    const Current current;
    check(driver().download(to, as_handle(from), count, the_gpu().stream), "copy to the host");
    wait_for_gpu();
  }

  Array duplicate(const Array& array) const override {
    const Current current;
    return duplicated(array);
  }

  const std::size_t bytes;
  const Memory memory;
  std::vector<char> saved;

 private:
  std::list<Elements*>::iterator position_;
};

}  // namespace

Memory::Memory(std::size_t bytes) {
  if (bytes > 0) block_ = {allocator().take(size_class(bytes)), Recycle{size_class(bytes)}};
}

void Memory::Recycle::operator()(char* address) const noexcept { allocator().keep(address, bytes); }

Pinned::Pinned(std::size_t bytes) {
  void* address = nullptr;
  if (bytes > 0) check(driver().allocate_pinned(&address, bytes, CU_MEMHOSTALLOC_DEVICEMAP), "pin the host's memory");
  block_.reset(static_cast<char*>(address));
}

void Pinned::Free::operator()(char* address) const noexcept {
  release_quietly([&](const Driver& cuda) { cuda.free_pinned(address); });
}

Reclaimer::Reclaimer(std::function<void()> free_idle) {
  const std::scoped_lock lock(allocator().reclaimers_mutex);
  position_ = allocator().reclaimers.insert(allocator().reclaimers.end(), std::move(free_idle));
}

Reclaimer::~Reclaimer() {
  const std::scoped_lock lock(allocator().reclaimers_mutex);
  allocator().reclaimers.erase(position_);
}

void save_small_tensors() noexcept {
  release_quietly([](const Driver& /*cuda*/) {
    const std::scoped_lock lock(living.mutex);
    living.all.sort([](const Elements* a, const Elements* b) { return a->bytes < b->bytes; });
    std::size_t room = std::size_t{256} << 20;
    for (Elements* each : living.all) {
      if (each->bytes > room) break;
      room -= each->bytes;
      std::vector<char> copy(each->bytes);
      each->download(copy.data(), each->memory.address(), each->bytes);
      each->saved = std::move(copy);
    }
  });
}

Array device_array(const ir::Type& type) {
  detail::require_valid_shape("tensor", type.shape);
  if (type.shape.elements() == 0) return {type.dtype, type.shape};
  auto elements = std::make_unique<Elements>(static_cast<std::size_t>(type.shape.elements()) * dtype_size(type.dtype));
  char* address = elements->memory.address();
  return detail::adopt_on_device(type.dtype, type.shape, address, std::move(elements));
}

Array duplicated(const Array& array) {
  Array copy = device_array(ir::type_of(array));
  if (array.size() == 0) return copy;
  check(driver().copy(as_handle(copy.address()), as_handle(array.address()), array.bytes(), the_gpu().stream),
        "copy a tensor");
  return copy;
}

Array uploaded(const Array& array) {
  if (array.device() == cuda) return array;
  Array copy = device_array(ir::type_of(array));
  upload(copy.mutable_address(), array.data(), array.bytes());
  return copy;
}

void upload(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  check(driver().upload(as_handle(to), from, bytes, the_gpu().stream), "copy to the GPU");
  // The driver has read pageable memory by now. It reads other memory when the stream gets there, and by then the
  // owner may have changed or freed it.
  if (!is_pageable(from)) wait_for_gpu();
}

void fill_with_zeros(void* address, std::size_t bytes) {
  if (bytes > 0) check(driver().fill(as_handle(address), 0, bytes, the_gpu().stream), "clear memory");
}

}  // namespace graph::backends::gpu
