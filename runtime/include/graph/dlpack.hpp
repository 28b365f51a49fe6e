// Tensors from and to DLPack, which NumPy, PyTorch, JAX and TensorFlow speak. `graph.hpp` does not include this.
// It needs DLPack 0.6 or later. To use a copy of its header that has another name, include that first.
#pragma once

#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "graph/detail/foreign.hpp"
#include "graph/error.hpp"

namespace graph {
namespace detail {

/// In the order of `Encoding`. 6 is `kDLBool`, which has a name from DLPack 0.8 on.
inline constexpr std::array<DLDataType, 15> kDLPackTypes{{{6, 8, 1},
                                                          {kDLUInt, 8, 1},
                                                          {kDLInt, 32, 1},
                                                          {kDLUInt, 32, 1},
                                                          {kDLInt, 64, 1},
                                                          {kDLUInt, 64, 1},
                                                          {kDLFloat, 32, 1},
                                                          {kDLFloat, 64, 1},
                                                          {kDLInt, 8, 1},
                                                          {kDLInt, 16, 1},
                                                          {kDLUInt, 16, 1},
                                                          {kDLFloat, 16, 1},
                                                          {kDLBfloat, 16, 1},
                                                          {kDLComplex, 64, 1},
                                                          {kDLComplex, 128, 1}}};

inline Encoding encoding_of(DLDataType type) {
  for (std::size_t i = 0; i < kDLPackTypes.size(); ++i) {
    const DLDataType known = kDLPackTypes[i];
    if (known.code == type.code && known.bits == type.bits && type.lanes == 1) return static_cast<Encoding>(i);
  }
  throw Error("from_dlpack: no dtype holds type code " + std::to_string(type.code) + " with " +
              std::to_string(type.bits) + " bits and " + std::to_string(type.lanes) + " lanes");
}

inline Foreign describe(const DLTensor& tensor) {
  if (tensor.device.device_type != kDLCPU && tensor.device.device_type != kDLCUDAHost) {
    throw Error("from_dlpack: the elements are on a device of type " + std::to_string(tensor.device.device_type) +
                "; move them to the CPU first");
  }
  if (tensor.ndim < 0 || std::cmp_greater(tensor.ndim, Shape::kMaxRank)) {
    throw Error("from_dlpack: the tensor has " + std::to_string(tensor.ndim) + " axes, but the limit is " +
                std::to_string(Shape::kMaxRank));
  }
  Foreign foreign{encoding_of(tensor.dtype), {}, nullptr, tensor.strides};
  if (tensor.data != nullptr) foreign.data = static_cast<const char*>(tensor.data) + tensor.byte_offset;
  for (int axis = 0; axis < tensor.ndim; ++axis) foreign.shape.push_back(tensor.shape[axis]);
  return foreign;
}

template <class Managed>
Tensor import_managed(Managed* managed) {
  if (managed == nullptr) throw Error("from_dlpack: the pointer is null");
  void (*const release)(void*) = [](void* object) {
    auto* self = static_cast<Managed*>(object);
    if (self->deleter != nullptr) self->deleter(self);
  };
  std::unique_ptr<void, void (*)(void*)> guard(managed, release);
  if constexpr (requires { managed->version; }) {
    if (managed->version.major != 1) {
      throw Error("from_dlpack: DLPack " + std::to_string(managed->version.major) + " is not supported");
    }
  }
  const Foreign foreign = describe(managed->dl_tensor);
  return import_elements("from_dlpack", foreign, {guard.release(), release});
}

struct DLPackExport {
  Array array;
  std::array<std::int64_t, Shape::kMaxRank> shape{}, strides{};
  DLManagedTensor managed{};  // NOLINT(bugprone-invalid-enum-default-initialization)
};

}  // namespace detail

/// A copy of the elements, which are on the CPU, with any strides.
inline Tensor from_dlpack(const DLTensor& tensor) {
  return detail::import_elements("from_dlpack", detail::describe(tensor));
}

/// Takes over `managed`, even when it throws. Row-major elements are shared, and the producer must not change them
/// until its deleter is called. GraphLift never writes them.
inline Tensor from_dlpack(DLManagedTensor* managed) { return detail::import_managed(managed); }
#ifdef DLPACK_MAJOR_VERSION
inline Tensor from_dlpack(DLManagedTensorVersioned* managed) { return detail::import_managed(managed); }
#endif

/// Elements on the CPU that belong to the consumer alone, which may write them and must call the deleter. They are
/// copied only if something else shares them, so pass a result, or `std::move` a tensor.
inline DLManagedTensor* to_dlpack(Tensor x) {
  auto* const exported = new detail::DLPackExport{detail::take_elements("to_dlpack", std::move(x))};
  const Shape& shape = exported->array.shape();
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    exported->shape[axis] = shape[axis];
    exported->strides[axis] = stride;
  }
  DLTensor& tensor = exported->managed.dl_tensor;
  tensor.data = exported->array.mutable_data();
  tensor.device = {kDLCPU, 0};
  tensor.ndim = static_cast<int>(shape.size());
  tensor.dtype =
      detail::kDLPackTypes[static_cast<std::size_t>(detail::definition_of(exported->array.dtype()).encoding)];
  tensor.shape = exported->shape.data();
  tensor.strides = exported->strides.data();
  exported->managed.manager_ctx = exported;
  exported->managed.deleter = [](DLManagedTensor* self) {
    delete static_cast<detail::DLPackExport*>(self->manager_ctx);
  };
  return &exported->managed;
}

}  // namespace graph
