#include "formats/foreign.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include "core/buffer_owner.h"
#include "core/raise.h"
#include "core/shapes.h"
#include "graph/ops.hpp"
#include "kernels/domain.h"
#include "operands/access.h"
#include "operands/recorder.h"

namespace graph::detail {
namespace {

struct ForeignOwner final : BufferOwner {
  explicit ForeignOwner(Owner given) : owner(given) {}
  ForeignOwner(const ForeignOwner&) = delete;
  ForeignOwner& operator=(const ForeignOwner&) = delete;
  ~ForeignOwner() override {
    if (owner.release != nullptr) owner.release(owner.object);
  }

  Owner owner;
};

bool is_row_major(const Foreign& foreign) {
  if (foreign.strides == nullptr) return true;
  std::int64_t expected = 1;
  for (std::size_t axis = foreign.shape.size(); axis-- > 0; expected *= foreign.shape[axis]) {
    if (foreign.shape[axis] != 1 && foreign.strides[axis] != expected) return false;
  }
  return true;
}

/// Calls `visit(offset, length, step)`, in elements, for each row in order.
template <class Visitor>
void for_each_row(const Foreign& foreign, Visitor visit) {
  const Shape& shape = foreign.shape;
  if (is_row_major(foreign)) return visit(0, shape.elements(), 1);
  const std::size_t last = shape.size() - 1;
  for (std::int64_t row = 0, rows = shape.elements() / shape[last]; row < rows; ++row) {
    std::int64_t offset = 0, rest = row;
    for (std::size_t axis = last; axis-- > 0; rest /= shape[axis]) offset += rest % shape[axis] * foreign.strides[axis];
    visit(offset, shape[last], foreign.strides[last]);
  }
}

/// The elements need not be aligned.
template <class From, class Decode>
Array decoded(const Foreign& foreign, DType dtype, Decode decode) {
  using To = decltype(decode(From{}));
  Array array(dtype, foreign.shape);
  if (array.size() == 0) return array;
  To* out = array.as_mutable<To>();
  for_each_row(foreign, [&](std::int64_t offset, std::int64_t length, std::int64_t step) {
    for (std::int64_t i = 0; i < length; ++i) {
      From element;
      std::memcpy(&element, static_cast<const char*>(foreign.data) + (offset + i * step) * std::int64_t{sizeof(From)},
                  sizeof element);
      out[i] = decode(element);
    }
    out += length;
  });
  return array;
}

/// Booleans never are, as other libraries take any byte but 0 for true.
bool is_shareable(const Foreign& foreign) {
  const DType dtype = stored_dtype(foreign.encoding);
  return dtype != boolean && !is_narrow(dtype) && foreign.shape.elements() > 0 && is_row_major(foreign) &&
         std::bit_cast<std::uintptr_t>(foreign.data) % dtype_size(dtype) == 0;
}

}  // namespace

void require_no_trace(const char* op) {
  if (recorder != nullptr) raise(op, ": a graph cannot follow this memory; call it outside the graph function");
}

DType stored_dtype(Encoding encoding) {
  return static_cast<DType>(std::ranges::find(kDTypes, encoding, &DTypeDef::encoding) - kDTypes.begin());
}

Array copy_of_elements(const Foreign& foreign) {
  const DType dtype = stored_dtype(foreign.encoding);
  if (dtype == boolean) return decoded<std::uint8_t>(foreign, dtype, [](std::uint8_t byte) { return byte != 0; });
  Array copy;
  if (is_narrow(dtype)) {
    with_dtype(dtype, [&]<class T>(T) {
      if constexpr (NarrowStorage<T>) copy = decoded<T>(foreign, computed_as(dtype), [](T narrow) { return +narrow; });
    });
  } else {
    kernels::with_size_of(dtype, [&]<class T>(T) { copy = decoded<T>(foreign, dtype, [](T same) { return same; }); });
  }
  return copy;
}

std::size_t encoded_size(Encoding encoding) { return dtype_size(stored_dtype(encoding)); }

Tensor import_elements(const char* op, const Foreign& foreign, Owner owner) {
  auto buffer_owner = std::make_unique<ForeignOwner>(owner);
  require_no_trace(op);
  require_valid_shape(op, foreign.shape);
  if (foreign.data == nullptr && foreign.shape.elements() > 0) raise(op, ": the pointer to the elements is null");
  if (owner.release == nullptr || !is_shareable(foreign)) return tensor_of(copy_of_elements(foreign));
  return tensor_of(adopt(stored_dtype(foreign.encoding), foreign.shape, foreign.data, std::move(buffer_owner)));
}

Shape shape_holding(const char* op, const Shape& shape, std::size_t count) {
  return resolve_reshape(op, {count}, shape);
}

const Array& array_of(const char* op, const Tensor& x, DType dtype) {
  require_no_trace(op);
  if (const DType own = read(x, op).array.dtype(); own != dtype) {
    raise(op, ": the tensor is ", own, ", not ", dtype, "; convert it with astype");
  }
  return raw_contents(x).array;
}

Array take_elements(const char* op, Tensor x) {
  require_no_trace(op);
  Array array = read(x, op).array.on_host();
  x = Tensor();
  array.mutable_data();
  return array;
}

}  // namespace graph::detail
