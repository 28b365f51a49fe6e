// Elements that come from, or go to, memory that is not GraphLift's. Each function throws while a graph is traced.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "graph/tensor.hpp"

namespace graph::detail {

template <class T>
concept Encodable = std::is_arithmetic_v<T> && sizeof(T) <= 8;

/// A type that a tensor stores as it is.
template <class T>
concept Storable = Encodable<T> && sizeof(T) == dtype_size(dtype_of<T>());

template <Encodable T>
constexpr Encoding encoding_of() {
  if (Storable<T>) return definition_of(dtype_of<T>()).encoding;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? Encoding::i8 : Encoding::u8;
  return std::is_signed_v<T> ? Encoding::i16 : Encoding::u16;
}

/// What keeps foreign elements alive. `release(object)` is called once, when nothing needs them any more.
struct Owner {
  void* object = nullptr;
  void (*release)(void*) = nullptr;
};

struct Foreign {
  Encoding encoding = Encoding::f32;
  Shape shape;
  const void* data = nullptr;
  const std::int64_t* strides = nullptr;  ///< In elements, for each axis. Null means row-major.
};

std::size_t encoded_size(Encoding encoding);

/// Shares the elements if they have an owner and lie as a tensor's do, and else copies them. It takes over the owner
/// even when it throws.
Tensor import_elements(const char* op, const Foreign& foreign, Owner owner = {});

/// `shape`, with its -1 filled in. Throws unless that holds `count` elements.
Shape shape_holding(const char* op, const Shape& shape, std::size_t count);

/// The tensor's own array. Throws unless it is of `dtype`.
const Array& array_of(const char* op, const Tensor& x, DType dtype);

/// The elements on the host, in an array that nothing else shares. They are copied only if something did.
Array take_elements(const char* op, Tensor x);

}  // namespace graph::detail
