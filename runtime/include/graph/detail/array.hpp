#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "graph/device.hpp"
#include "graph/dtype.hpp"
#include "graph/shape.hpp"

namespace graph::detail {

/// Concrete elements, contiguous in row-major order. Copies share one buffer, and a 0-d array on the host needs none,
/// unless it is `c128`. Unlike `Tensor` it knows nothing of tracing, so kernels, constants and back ends use it.
class Array {
 public:
  /// No array at all.
  Array() = default;
  /// Uninitialised elements, 64-byte aligned unless 0-d. Throws `Error` for a negative or absurd size.
  Array(DType dtype, const Shape& shape);
  Array(const Array& other) noexcept {
    copy_fields(other);
    if (block_ != nullptr) retain();
  }
  Array(Array&& other) noexcept { take(other); }
  Array& operator=(const Array& other) noexcept {
    if (this == &other) return *this;
    if (other.block_ != nullptr) other.retain();
    if (block_ != nullptr) release();
    copy_fields(other);
    return *this;
  }
  Array& operator=(Array&& other) noexcept {
    if (this == &other) return *this;
    if (block_ != nullptr) release();
    take(other);
    return *this;
  }
  ~Array() {
    if (block_ != nullptr) release();
  }

  /// The elements at `data`, which must outlive the array, its copies and its views. Only a 0-d array copies them.
  static Array borrowing(DType dtype, const Shape& shape, void* data);

  /// A 0-d array of `dtype_of<T>()`.
  template <class T>
  static Array scalar(T value) {
    Array array;
    array.kind_ = kind_for(dtype_of<T>(), cpu);
    const auto stored = static_cast<Stored<T>>(+value);
    std::uint64_t word = 0;
    std::memcpy(&word, &stored, sizeof stored);
    std::memcpy(array.inline_, &word, sizeof word);
    return array;
  }

  /// A 0-d array of any dtype, converted as by `static_cast`.
  template <class T>
  static Array scalar(T value, DType dtype) {
    if (is_complex(dtype)) return complex_scalar(static_cast<double>(value), 0, dtype);
    return with_dtype(dtype, [&]<class To>(To) { return scalar(static_cast<To>(value)); });
  }
  static Array complex_scalar(double real, double imag, DType dtype);

  explicit operator bool() const { return kind_ != 0; }
  DType dtype() const { return static_cast<DType>(kind_ & 0xffU); }
  const Shape& shape() const { return block_ != nullptr ? block_->shape : kNoAxes; }
  std::int64_t size() const { return block_ != nullptr ? shape().elements() : 1; }
  std::size_t bytes() const { return static_cast<std::size_t>(size()) * dtype_size(dtype()); }

  Device device() const { return static_cast<Device>(kind_ >> 8U & 0xffU); }
  /// Itself, or a copy of a device's elements.
  Array on_host() const;

  /// The elements, for the host to read. A device's are fetched once, and kept. A 0-d array's element is inside the
  /// object, so this pointer does not survive a move.
  const void* data() const { return device() == cpu ? address() : fetched(); }
  /// Of an array on the host. Copies the elements first when another array shares them.
  void* mutable_data();
  /// Like `data` and `mutable_data`, but in the memory of the array's own device.
  const void* address() const { return block_ != nullptr ? data_ : inline_; }
  void* mutable_address();
  template <class T>
  const T* as() const {
    return static_cast<const T*>(data());
  }
  template <class T>
  T* as_mutable() {
    return static_cast<T*>(mutable_data());
  }

  /// `shape.elements()` consecutive elements from `offset` on, without copying them.
  Array view(const Shape& shape, std::int64_t offset = 0) const;
  /// The same bytes as elements of another dtype of the same size.
  Array reinterpreted(DType dtype) const;
  bool shares_buffer_with(const Array& other) const;
  /// Same dtype, shape and bits.
  bool identical(const Array& other) const;

 private:
  friend struct Adoption;
  friend class Loan;
  friend class Allocator;
  /// The start of a `Block`.
  struct Header {
    Shape shape;
  };
  struct Block;
  static constexpr Shape kNoAxes{};

  static constexpr std::uint64_t kind_for(DType dtype, Device device) {
    return 1U << 16U | static_cast<unsigned>(device) << 8U | static_cast<unsigned>(dtype);
  }
  void copy_fields(const Array& other) noexcept {
    std::uint64_t word = 0;
    std::memcpy(&word, other.inline_, sizeof word);
    // Keeps the fields' loads apart. A merged one would wait for the separate stores that have just made them.
    __asm__("" : "+r"(word));
    block_ = other.block_;
    std::memcpy(inline_, &word, sizeof word);
    kind_ = other.kind_;
  }
  void take(Array& other) noexcept {
    copy_fields(other);
    other.block_ = nullptr;
    other.kind_ = 0;
  }
  /// Gives an array without a block one with room for elements.
  void allocate(const Shape& shape, std::size_t size);
  Block* block() const;
  void retain() const noexcept;
  void release() noexcept;
  const void* fetched() const;

  Header* block_ = nullptr;
  union {
    void* data_;
    alignas(8) unsigned char inline_[8] = {};
  };
  /// The dtype, the device and whether there is an array. As one word, a copy never waits for narrower stores.
  std::uint64_t kind_ = 0;
};

}  // namespace graph::detail
