#include "graph/detail/array.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

#include "tensor/raise.h"
#include "tensor/shapes.h"

namespace graph::detail {

/// The header of one allocation. An owner's elements follow it; a view's lie in its owner's.
struct Array::Block {
  Block(const Shape& dimensions, Block* viewed) : shape(dimensions), owner(viewed) {}

  std::atomic<std::int64_t> references{1};
  Shape shape;
  Block* owner;
};

namespace {

constexpr std::size_t kAlignment = 64;
constexpr std::size_t kLeastForHugePages = std::size_t{4} << 20;

/// Faulting in small pages can cost more than the op that fills them. It is only advice, so a failure is no matter.
void ask_for_huge_pages(void* memory, std::size_t size) {
  constexpr std::size_t kPage = 4096;
  if (std::align(kPage, kPage, memory, size) != nullptr) madvise(memory, size / kPage * kPage, MADV_HUGEPAGE);
}

}  // namespace

Array::Array(DType dtype, const Shape& shape) : dtype_(dtype), present_(true) {
  if (shape.empty()) return;
  require_valid_shape("tensor", shape);
  const std::size_t size = static_cast<std::size_t>(shape.elements()) * dtype_size(dtype);
  std::size_t room = size + kAlignment;
  // malloc with slack is several times quicker than an aligned allocation.
  void* memory = std::malloc(sizeof(Block) + room);
  if (memory == nullptr) raise("out of memory for ", dtype, shape);
  if (size >= kLeastForHugePages) ask_for_huge_pages(memory, size);
  block_ = new (memory) Block(shape, nullptr);
  void* elements = block_ + 1;
  data_ = std::align(kAlignment, size, elements, room);
}

Array Array::borrowing(DType dtype, const Shape& shape, void* data) {
  Array array(dtype, {});
  if (shape.empty()) {
    std::memcpy(array.inline_, data, dtype_size(dtype));
    return array;
  }
  void* memory = std::malloc(sizeof(Block));
  if (memory == nullptr) throw std::bad_alloc();
  array.block_ = new (memory) Block(shape, nullptr);
  array.data_ = data;
  return array;
}

Array::Array(const Array& other) noexcept : block_(other.block_), dtype_(other.dtype_), present_(other.present_) {
  std::memcpy(inline_, other.inline_, sizeof inline_);
  if (block_ != nullptr) block_->references.fetch_add(1, std::memory_order_relaxed);
}

Array::Array(Array&& other) noexcept
    : block_(std::exchange(other.block_, nullptr)),
      dtype_(other.dtype_),
      present_(std::exchange(other.present_, false)) {
  std::memcpy(inline_, other.inline_, sizeof inline_);
}

Array& Array::operator=(const Array& other) noexcept {
  if (this != &other) *this = Array(other);
  return *this;
}

Array& Array::operator=(Array&& other) noexcept {
  if (this == &other) return *this;
  if (block_ != nullptr) release();
  block_ = std::exchange(other.block_, nullptr);
  std::memcpy(inline_, other.inline_, sizeof inline_);
  dtype_ = other.dtype_;
  present_ = std::exchange(other.present_, false);
  return *this;
}

void Array::release() noexcept {
  Block* block = block_;
  while (block != nullptr && block->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    Block* owner = block->owner;
    std::free(block);
    block = owner;
  }
}

const Shape& Array::shape() const {
  static constexpr Shape kScalar;
  return block_ != nullptr ? block_->shape : kScalar;
}

void* Array::mutable_data() {
  if (block_ == nullptr) return inline_;
  const auto shared = [](const Block* block) {
    return block != nullptr && block->references.load(std::memory_order_acquire) > 1;
  };
  if (shared(block_) || shared(block_->owner)) {
    Array copy(dtype_, shape());
    std::memcpy(copy.data_, data_, bytes());
    *this = std::move(copy);
  }
  return data_;
}

Array Array::view(const Shape& shape, std::int64_t offset) const {
  const std::size_t skipped = static_cast<std::size_t>(offset) * dtype_size(dtype_);
  if (block_ == nullptr || shape.empty()) {
    Array copy(dtype_, shape);
    std::memcpy(copy.mutable_data(), as<char>() + skipped, copy.bytes());
    return copy;
  }
  void* memory = std::malloc(sizeof(Block));
  if (memory == nullptr) throw std::bad_alloc();
  Block* owner = block_->owner != nullptr ? block_->owner : block_;
  owner->references.fetch_add(1, std::memory_order_relaxed);
  Array window;
  window.block_ = new (memory) Block(shape, owner);
  window.data_ = static_cast<char*>(data_) + skipped;
  window.dtype_ = dtype_;
  window.present_ = true;
  return window;
}

bool Array::shares_buffer_with(const Array& other) const {
  const auto owner = [](const Block* block) { return block->owner != nullptr ? block->owner : block; };
  return block_ != nullptr && other.block_ != nullptr && owner(block_) == owner(other.block_);
}

bool Array::identical(const Array& other) const {
  if (!present_ || !other.present_) return present_ == other.present_;
  return dtype_ == other.dtype_ && shape() == other.shape() &&
         (data() == other.data() || std::memcmp(data(), other.data(), bytes()) == 0);
}

}  // namespace graph::detail
