// Ops that make tensors. None gives a weak one.
#include <algorithm>

#include "graph/ops.hpp"
#include "operands/broadcasting.h"
#include "operands/splits.h"

namespace graph {

using namespace ops;

namespace {

Tensor filled_with(const char* op, const Operand& value, const Shape& shape) {
  return result(checked_broadcast(op, value, given_shape(shape)), false);
}

Tensor filled_like(const char* op, int value, const Tensor& tensor) {
  if (is_split(tensor)) return by_case(filled_like, op, value, tensor);
  const Operand x = read(tensor, op);
  return result(filled_beside(x, value, dtype(x), shape(x)), false);
}

}  // namespace

detail::Array detail::array_for(DType dtype, const Shape& shape, std::size_t count) {
  return {dtype, resolve_reshape("tensor", {count}, shape)};
}

Tensor detail::tensor_of(Array array) {
  return make_tensor(
      {.array = std::move(array), .placement = devices_in_use() ? DevicePlacement::nowhere : DevicePlacement::own});
}

Tensor zeros(const Shape& shape, DType dtype) { return filled_with("zeros", constant(0, dtype), shape); }

Tensor ones(const Shape& shape, DType dtype) { return filled_with("ones", constant(1, dtype), shape); }

Tensor full(const Shape& shape, const Tensor& value) {
  if (is_split(value)) return by_case(full, shape, value);
  return filled_with("full", read(value, "full"), shape);
}

Tensor full(const Shape& shape, const Tensor& value, DType dtype) {
  if (is_split(value)) return by_case(full, shape, value, dtype);
  return filled_with("full", cast(read(value, "full"), dtype), shape);
}

Tensor zeros_like(const Tensor& x) { return filled_like("zeros_like", 0, x); }

Tensor ones_like(const Tensor& x) { return filled_like("ones_like", 1, x); }

Tensor arange(HostInt n, DType dtype) {
  const Dim given = given_size(n), size = is_open(given) || n > 0 ? given : 0;
  require_valid("arange", {size});
  return result(iota(size, dtype), false);
}

Tensor linspace(const Tensor& first, const Tensor& last, HostInt n, DType dtype) {
  if (is_split(first, last)) return by_case(linspace, first, last, n, dtype);
  detail::require_valid_shape("linspace", {n});
  const auto end = [&](const Tensor& x) {
    const Operand given = scalar("linspace", "each end", read(x, "linspace"));
    if (!is_complex(dtype)) require_real("linspace", given);
    return cast(given, is_complex(dtype) ? c128 : f64);
  };
  const Operand from = end(first), to = end(last);
  Operand values = broadcast(from, Shape{n});
  if (n > 1) {
    const Operand steps = iota(given_size(n), f64), gaps = constant(n - 1, f64);
    const Operand step = map(Op::divide, map(Op::subtract, to, from), gaps);
    // The last value is exactly the end, whatever the steps add up to.
    values = select(map(Op::equal, steps, gaps), to, map(Op::add, map(Op::multiply, steps, step), from));
  }
  return result(cast(is_integer(dtype) ? map(Op::floor, values) : values, dtype), false);
}

Tensor eye(HostInt n, DType dtype) {
  detail::require_valid_shape("eye", {n, n});
  return result(cast(map(Op::equal, diagonal_offsets(given_size(n), given_size(n)), constant(0, i64)), dtype), false);
}

Tensor astype(const Tensor& x, DType dtype) {
  if (is_split(x) && !has_one_shape(splits().read(x))) return by_case(astype, x, dtype);
  return result(read_as(x, "astype", dtype), false);
}

}  // namespace graph
