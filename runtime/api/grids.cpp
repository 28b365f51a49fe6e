// The functions of `arrangement.hpp` that make tensors. None gives a weak one.
#include "api/axes.h"
#include "graph/arrangement.hpp"
#include "graph/ops.hpp"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

Tensor filled_like(const char* op, const Tensor& like, const Tensor& value, Setting<DType> given) {
  const Operand x = read(like, op);
  return result(beside(checked_broadcast(op, cast(read(value, op), given.value_or(dtype(x))), shape(x)), x), false);
}

/// How many steps from `start` fall short of `stop`, as an `i64`. The operands are `i64` or `f64`.
Operand steps_between(const Operand& start, const Operand& stop, const Operand& step) {
  const Operand zero = constant(0, dtype(step)), is_backward = map(Op::less, step, zero);
  require(map(Op::not_equal, step, zero), "arange: the step must not be 0");
  const Operand low = select(is_backward, stop, start), high = select(is_backward, start, stop);
  const Operand distance = map(Op::subtract, high, low), stride = map(Op::abs, step);
  // As unsigned numbers, a distance and a stride are right even when they overflow.
  const Operand steps =
      is_floating(dtype(step))
          ? map(Op::maximum, map(Op::ceil, map(Op::divide, distance, stride)), constant(1, f64))
          : map(Op::add, map(Op::divide, map(Op::subtract, cast(distance, u64), constant(1, u64)), cast(stride, u64)),
                constant(1, u64));
  const Operand total = select(map(Op::less_equal, high, low), constant(0, dtype(steps)), steps);
  require(map(Op::less_equal, total, constant(detail::kMaxElements, dtype(total))), "arange: cannot go from ", start,
          " to ", stop, " in steps of ", step);
  return select(map(Op::less_equal, total, constant(detail::kMaxElements, dtype(total))), cast(total, i64),
                constant(0, i64));
}

}  // namespace

template <>
Tensor arange(const TensorArgument& start, const TensorArgument& stop, const TensorArgument& step,
              Setting<DType> dtype) {
  const Operand from = read(start, "arange"), to = read(stop, "arange"), by = read(step, "arange");
  const ElementType common = arithmetic_type(detail::promote(common_type(from, to), element_type(by)));
  const DType computed = is_floating(common.dtype) ? f64 : i64;
  const auto bound = [&](const Operand& x) {
    require_real("arange", x);
    return cast(scalar("arange", "each bound", x), computed);
  };
  const Operand first = bound(from), stride = bound(by);
  const Operand steps = iota(size_in(steps_between(first, bound(to), stride)), computed);
  const DType usual = common.weak && is_floating(common.dtype) ? f32 : common.dtype;
  return result(cast(map(Op::add, first, map(Op::multiply, steps, stride)), dtype.value_or(usual)), false);
}

template <>
Tensor linspace(const TensorArgument& first, const TensorArgument& last, HostInt n, Setting<DType> dtype,
                bool endpoint) {
  detail::require_valid_shape("linspace", {n});
  return slice(linspace(first, last, n + (endpoint ? 0 : 1), dtype.value_or(f32)), 0, 0, n);
}

template <>
Tensor eye(HostInt rows, Setting<HostInt> columns, HostInt offset, Setting<DType> dtype) {
  const Shape size{rows, columns.value_or(rows)};
  detail::require_valid_shape("eye", size);
  const Operand is_on = map(Op::equal, diagonal_offsets(size[0], size[1]), constant(std::int64_t{offset}, i64));
  return result(cast(is_on, dtype.value_or(f32)), false);
}

template <>
Tensor zeros_like(const TensorArgument& x, Setting<DType> dtype) {
  return filled_like("zeros_like", x, 0, dtype);
}

template <>
Tensor ones_like(const TensorArgument& x, Setting<DType> dtype) {
  return filled_like("ones_like", x, 1, dtype);
}

template <>
Tensor full_like(const TensorArgument& x, const TensorArgument& value, Setting<DType> dtype) {
  return filled_like("full_like", x, value, dtype);
}

template <>
std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors, std::string_view indexing) {
  if (indexing != "xy" && indexing != "ij")
    raise("meshgrid: the indexing must be \"xy\" or \"ij\", not \"", indexing, '"');
  std::vector<Operand> lines;
  Dims grid;
  for (const Tensor& each : vectors) {
    lines.push_back(read(each, "meshgrid"));
    if (rank(lines.back()) > 1) raise("meshgrid: needs vectors, but got shape ", shape(lines.back()));
    grid.push_back(count(shape(lines.back())));
  }
  const bool swaps = indexing == "xy" && grid.size() > 1;
  if (swaps) std::swap(grid[0], grid[1]);
  std::vector<Tensor> grids;
  for (const Operand& line : lines) {
    const std::size_t axis = swaps && grids.size() < 2 ? 1 - grids.size() : grids.size();
    Dims lined_up{grid[axis]};
    while (lined_up.size() + axis < grid.size()) lined_up.push_back(1);
    grids.push_back(result(broadcast(ops::reshape(line, lined_up), grid), false));
  }
  return grids;
}

template <>
std::vector<Tensor> meshgrid(const TensorArgument& x, const TensorArgument& y, std::string_view indexing) {
  return meshgrid({x, y}, indexing);
}

template <>
std::vector<Tensor> meshgrid(const TensorArgument& x, const TensorArgument& y, const TensorArgument& z,
                             std::string_view indexing) {
  return meshgrid({x, y, z}, indexing);
}

template <>
std::vector<Tensor> broadcast_arrays(const std::vector<Tensor>& tensors) {
  constexpr const char* kOp = "broadcast_arrays";
  Dims common;
  for (const Tensor& each : tensors) common = common_shape(kOp, common, read_shape(each, kOp));
  std::vector<Tensor> alike;
  alike.reserve(tensors.size());
  for (const Tensor& each : tensors) alike.push_back(result(spread(read(each), common), false));
  return alike;
}

template <>
std::vector<Tensor> broadcast_arrays(const TensorArgument& a, const TensorArgument& b, const OptionalTensor& c,
                                     const OptionalTensor& d) {
  std::vector<Tensor> tensors{a, b};
  for (const OptionalTensor* each : {&c, &d}) {
    if (each->is_given()) tensors.push_back(*each);
  }
  return broadcast_arrays(tensors);
}

}  // namespace graph
