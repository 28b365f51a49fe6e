#pragma once

#include <cstddef>
#include <memory>

#include "graph/detail/array.hpp"

namespace graph::detail {

/// Holds elements that an array did not allocate: another library's, or a device's. It is destroyed
/// with the last array that refers to them. An array copies the host's elements before it changes them.
class BufferOwner {
 public:
  virtual ~BufferOwner() = default;
};

/// Holds a device's elements, which the only array that refers to them may change.
class DeviceBufferOwner : public BufferOwner {
 public:
  /// Waits for the elements at the device's address `from`, and copies them.
  virtual void download(void* to, const void* from, std::size_t bytes) const = 0;
  /// A copy on the same device, of an array whose elements this holds.
  virtual Array duplicate(const Array& array) const = 0;
};

/// An array of the host's elements at `data`, which are aligned to their size. Only a 0-d array copies them.
Array adopt(DType dtype, const Shape& shape, const void* data, std::unique_ptr<BufferOwner> owner);
Array adopt_on_device(DType dtype, const Shape& shape, void* address, std::unique_ptr<DeviceBufferOwner> owner);

}  // namespace graph::detail
