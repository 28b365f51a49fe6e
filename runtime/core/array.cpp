#include "graph/detail/array.hpp"

#include <atomic>
#include <memory>
#include <new>
#include <utility>

#include "core/allocator.h"
#include "core/block_cache.h"
#include "core/buffer_owner.h"
#include "core/loan.h"
#include "core/raise.h"
#include "core/shapes.h"
#include "graph/error.hpp"

namespace graph::detail {
namespace {

/// A `Loan` moves its own reference and its lender's up to this place of the count, where they are no sharing.
constexpr std::int64_t kLent = std::int64_t{1} << 40U;

bool needs_block(DType dtype, const Shape& shape) { return !shape.empty() || dtype == c128; }

std::size_t checked_bytes(DType dtype, const Shape& shape) {
  require_valid_shape("tensor", shape);
  return static_cast<std::size_t>(shape.elements()) * dtype_size(dtype);
}

[[noreturn, gnu::noinline]] void fail_to_allocate(DType dtype, const Shape& shape) {
  raise("out of memory for ", dtype, shape);
}

}  // namespace

/// The header of one allocation. An owner's elements follow it, or belong to `foreign`; a view's lie in its owner's.
struct Array::Block : Header {
  Block(const Shape& dimensions, Block* viewed, std::uint8_t own_class)
      : Header{dimensions}, owner(viewed), size_class(own_class) {}

  static Block* without_elements(const Shape& shape, Block* owner) {
    const Allocation memory = allocate_block(sizeof(Block));
    if (memory.address == nullptr) throw std::bad_alloc();
    return new (memory.address) Block(shape, owner, memory.size_class);
  }
  Block& root() { return owner != nullptr ? *owner : *this; }
  const DeviceBufferOwner& device_memory() { return static_cast<const DeviceBufferOwner&>(*root().foreign); }

  std::atomic<std::int64_t> references{1};
  Block* owner;
  BufferOwner* foreign = nullptr;
  std::atomic<Array*> fetched{nullptr};  ///< The host's copy of a device's elements.
  std::uint8_t size_class;
};

struct Adoption {
  static Array make(DType dtype, const Shape& shape, void* data, Device device, std::unique_ptr<BufferOwner> foreign) {
    Array array;
    array.block_ = Array::Block::without_elements(shape, nullptr);
    array.block()->foreign = foreign.release();
    array.data_ = data;
    array.kind_ = Array::kind_for(dtype, device);
    return array;
  }
};

Array adopt(DType dtype, const Shape& shape, const void* data, std::unique_ptr<BufferOwner> foreign) {
  void* elements = const_cast<void*>(data);
  if (shape.empty()) return Array::borrowing(dtype, shape, elements);
  return Adoption::make(dtype, shape, elements, cpu, std::move(foreign));
}

Array adopt_on_device(DType dtype, const Shape& shape, void* address, std::unique_ptr<DeviceBufferOwner> foreign) {
  return Adoption::make(dtype, shape, address, cuda, std::move(foreign));
}

[[gnu::always_inline]] inline void Array::allocate(const Shape& shape, std::size_t size) {
  constexpr std::size_t kAlignment = 64;
  // Slack is several times quicker than an aligned allocation.
  const Allocation memory = allocate_block(sizeof(Block) + size + kAlignment);
  if (memory.address == nullptr) fail_to_allocate(dtype(), shape);
  block_ = new (memory.address) Block(shape, nullptr, memory.size_class);
  char* room = reinterpret_cast<char*>(block() + 1);
  data_ = room + -reinterpret_cast<std::uintptr_t>(room) % kAlignment;
}

Array::Array(DType dtype, const Shape& shape) : kind_(kind_for(dtype, cpu)) {
  if (needs_block(dtype, shape)) allocate(shape, checked_bytes(dtype, shape));
}

Allocator::Allocator(DType dtype, const Shape& shape)
    : dtype_(dtype), shape_(shape), bytes_(checked_bytes(dtype, shape)) {}

void* Allocator::allocate_into(Array& array) const {
  array = {};
  array.kind_ = Array::kind_for(dtype_, cpu);
  if (!needs_block(dtype_, shape_)) return array.inline_;
  array.allocate(shape_, bytes_);
  return array.data_;
}

Loan::Loan(const Array& lender) : array_(lender) {
  if (array_.block_ != nullptr) array_.block()->references.fetch_add(kLent - 2, std::memory_order_acq_rel);
}

Loan::~Loan() {
  if (array_.block_ != nullptr) array_.block()->references.fetch_sub(kLent - 2, std::memory_order_acq_rel);
}

Array Array::borrowing(DType dtype, const Shape& shape, void* data) {
  if (shape.empty()) {
    Array copy(dtype, {});
    std::memcpy(copy.mutable_address(), data, dtype_size(dtype));
    return copy;
  }
  Array array;
  array.kind_ = kind_for(dtype, cpu);
  array.block_ = Block::without_elements(shape, nullptr);
  array.data_ = data;
  return array;
}

Array Array::complex_scalar(double real, double imag, DType dtype) {
  Array array(dtype, {});
  const auto fill = [&]<class T>(T* parts) {
    parts[0] = static_cast<T>(real);
    parts[1] = static_cast<T>(imag);
  };
  dtype == c64 ? fill(array.as_mutable<float>()) : fill(array.as_mutable<double>());
  return array;
}

Array::Block* Array::block() const { return static_cast<Block*>(block_); }

void Array::retain() const noexcept { block()->references.fetch_add(1, std::memory_order_relaxed); }

void Array::release() noexcept {
  Block* block = this->block();
  // The only owner need not count down, which takes a locked instruction.
  while (block != nullptr && (block->references.load(std::memory_order_acquire) == 1 ||
                              block->references.fetch_sub(1, std::memory_order_acq_rel) == 1)) {
    Block* owner = block->owner;
    delete block->foreign;
    delete block->fetched.load(std::memory_order_relaxed);
    free_block({block, block->size_class});
    block = owner;
  }
}

Array Array::on_host() const {
  if (device() == cpu) return *this;
  if (const Array* kept = block()->fetched.load(std::memory_order_acquire)) return *kept;
  Array copy(dtype(), shape());
  if (bytes() > 0) block()->device_memory().download(copy.mutable_data(), data_, bytes());
  return copy;
}

const void* Array::fetched() const {
  Array* kept = block()->fetched.load(std::memory_order_acquire);
  if (kept != nullptr) return kept->address();
  auto copy = std::make_unique<Array>(on_host());
  if (block()->fetched.compare_exchange_strong(kept, copy.get(), std::memory_order_acq_rel)) kept = copy.release();
  return kept->address();
}

void* Array::mutable_data() {
  if (device() != cpu) throw InternalError("the host was about to write a device's memory");
  return mutable_address();
}

void* Array::mutable_address() {
  if (block_ == nullptr) return inline_;
  const auto shared = [](const Block* each) {
    return each != nullptr && each->references.load(std::memory_order_acquire) % kLent > 1;
  };
  const bool is_shared = shared(block()) || shared(block()->owner);
  if (device() != cpu) {
    if (is_shared) *this = block()->device_memory().duplicate(*this);
    delete block()->fetched.exchange(nullptr, std::memory_order_relaxed);
  } else if (is_shared || block()->root().foreign != nullptr) {
    Array copy(dtype(), shape());
    std::memcpy(copy.data_, data_, bytes());
    *this = std::move(copy);
  }
  return data_;
}

Array Array::view(const Shape& shape, std::int64_t offset) const {
  const std::size_t skipped = static_cast<std::size_t>(offset) * dtype_size(dtype());
  if (device() == cpu && (block_ == nullptr || shape.empty())) {
    Array copy(dtype(), shape);
    std::memcpy(copy.mutable_data(), as<char>() + skipped, copy.bytes());
    return copy;
  }
  Array window;
  window.block_ = Block::without_elements(shape, &block()->root());
  block()->root().references.fetch_add(1, std::memory_order_relaxed);
  window.data_ = static_cast<char*>(data_) + skipped;
  window.kind_ = kind_;
  return window;
}

Array Array::reinterpreted(DType dtype) const {
  Array same = view(shape());
  same.kind_ = kind_for(dtype, device());
  return same;
}

bool Array::shares_buffer_with(const Array& other) const {
  return block_ != nullptr && other.block_ != nullptr && &block()->root() == &other.block()->root();
}

bool Array::identical(const Array& other) const {
  if (!*this || !other) return !*this && !other;
  return dtype() == other.dtype() && shape() == other.shape() &&
         (address() == other.address() || std::memcmp(data(), other.data(), bytes()) == 0);
}

}  // namespace graph::detail
