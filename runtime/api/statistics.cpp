// The functions of `statistics.hpp`.
#include "graph/statistics.hpp"

#include <algorithm>

#include "api/axes.h"
#include "api/place.h"
#include "graph/ops.hpp"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

/// A tensor with the axes to reduce made into one.
class Grouped {
 public:
  Grouped(const char* op, const Tensor& tensor, const Axes& axes) {
    const Operand x = read(tensor, op);
    Shape reduced = resolve_axes(op, axes, shape(x)), together;
    std::ranges::sort(reduced);
    axis_ = reduced.empty() ? 0 : static_cast<std::size_t>(reduced.front());
    kept_ = shape(x);
    for (const std::int64_t axis : reduced) {
      together.push_back(static_cast<std::int64_t>(axis_ + together.size()));
      kept_[axis] = 1;
    }
    const Operand moved = ops::transpose(x, order_with_moved(rank(x), reduced, together));
    const Dims all = shape(moved);
    size_ = count(detail::dimensions(all, axis_, axis_ + reduced.size()));
    const Dims front = detail::joined(detail::dimensions(all, 0, axis_), {size_});
    x_ = result(ops::reshape(moved, detail::joined(front, detail::dimensions(all, axis_ + reduced.size(), all.size()))),
                x.weak);
  }

  const Tensor& x() const { return x_; }
  std::size_t axis() const { return axis_; }
  Dim size() const { return size_; }

  Tensor shaped(const Tensor& reduced, bool keepdims) const {
    const Operand value = read(reduced);
    return keepdims ? result(ops::reshape(value, kept_), value.weak) : reduced;
  }

 private:
  Tensor x_;
  std::size_t axis_;
  Dim size_ = 0;
  Dims kept_;
};

using Reducer = Tensor (*)(const Tensor&, HostInt, bool);

Tensor over_axes(const char* op, Reducer reducer, const Tensor& x, const Axes& axes, bool keepdims) {
  if (is_split(x)) return by_case(over_axes, op, reducer, x, axes, keepdims);
  const Grouped grouped(op, x, axes);
  return grouped.shaped(reducer(grouped.x(), grouped.axis(), false), keepdims);
}

/// `var`, or with `is_root` its square root.
Tensor spread_of(const char* op, const Tensor& x, const Axes& axes, bool keepdims, double correction, bool is_root) {
  if (is_split(x)) return by_case(spread_of, op, x, axes, keepdims, correction, is_root);
  ElementType type = floating_type(element_type(read(x, op)));
  type.dtype = detail::real_dtype(type.dtype);
  const Grouped grouped(op, x, axes);
  const Tensor values = astype(grouped.x(), x.dtype() == f32 || is_complex(x.dtype()) ? x.dtype() : f64);
  const Tensor offsets = values - mean(values, grouped.axis(), true);
  const Tensor deviations = is_complex(x.dtype()) ? abs(offsets) : offsets;
  const Tensor freedom = maximum(result(value_of(grouped.size(), f64), true) - correction, 0);
  const Tensor spread =
      is_root ? norm(deviations, grouped.axis()) / sqrt(freedom) : sum(square(deviations), grouped.axis()) / freedom;
  return grouped.shaped(detail::make_tensor(convert(read(spread), type)), keepdims);
}

/// The operand of a cumulative sum or product, and its axis.
std::pair<Operand, int> lines_to_accumulate(const char* op, const Tensor& tensor, Setting<HostInt> given_axis,
                                            Setting<DType> given_dtype, std::optional<int> initial) {
  Operand x = read(tensor, op);
  x = as_count(given_dtype.is_given() ? convert(x, {given_dtype.value_or(f32), false}) : x);
  if (!given_axis.is_given()) x = with_weakness(flatten(x), x.weak);
  const int axis = detail::resolve_axis(op, given_axis.value_or(0), shape(x));
  if (!initial) return {x, axis};
  const Operand first = filled_beside(x, *initial, dtype(x), detail::with_dimension(shape(x), axis, 1));
  return {with_weakness(apply(Op::concat, {.axis = axis}, first, x), x.weak), axis};
}

/// A scalar stands for one position along the axis.
Tensor edge_of(const Tensor& x, const Tensor& edge, int axis) {
  const Operand value = read(edge, "diff");
  if (rank(value) > 0) return edge;
  return result(broadcast(value, detail::with_dimension(read_shape(x, "diff"), axis, 1)), value.weak);
}

}  // namespace

template <>
Tensor sum(const TensorArgument& x, const Axes& axes, bool keepdims) {
  return over_axes("sum", sum, x, axes, keepdims);
}
template <>
Tensor prod(const TensorArgument& x, const Axes& axes, bool keepdims) {
  return over_axes("prod", prod, x, axes, keepdims);
}
template <>
Tensor mean(const TensorArgument& x, const Axes& axes, bool keepdims) {
  return over_axes("mean", mean, x, axes, keepdims);
}
template <>
Tensor max(const TensorArgument& x, const Axes& axes, bool keepdims) {
  return over_axes("max", max, x, axes, keepdims);
}
template <>
Tensor min(const TensorArgument& x, const Axes& axes, bool keepdims) {
  return over_axes("min", min, x, axes, keepdims);
}
template <>
Tensor any(const TensorArgument& x, const Axes& axes, bool keepdims) {
  return over_axes("any", any, x, axes, keepdims);
}
template <>
Tensor all(const TensorArgument& x, const Axes& axes, bool keepdims) {
  return over_axes("all", all, x, axes, keepdims);
}
template <>
Tensor norm(const TensorArgument& x, const Axes& axes, bool keepdims) {
  return over_axes("norm", norm, x, axes, keepdims);
}
template <>
Tensor logsumexp(const TensorArgument& x, const Axes& axes, bool keepdims) {
  return over_axes("logsumexp", logsumexp, x, axes, keepdims);
}
template <>
Tensor argmax(const TensorArgument& x, None axis, bool keepdims) {
  return over_axes("argmax", argmax, x, axis, keepdims);
}
template <>
Tensor argmin(const TensorArgument& x, None axis, bool keepdims) {
  return over_axes("argmin", argmin, x, axis, keepdims);
}

template <>
Tensor count_nonzero(const TensorArgument& x, const Axes& axes, bool keepdims) {
  return over_axes("count_nonzero", sum, astype(x != 0, i64), axes, keepdims);
}

template <>
Tensor var(const TensorArgument& x, const Axes& axes, bool keepdims, double correction) {
  return spread_of("var", x, axes, keepdims, correction, false);
}

template <>
Tensor stddev(const TensorArgument& x, const Axes& axes, bool keepdims, double correction) {
  return spread_of("stddev", x, axes, keepdims, correction, true);
}

template <>
Tensor cumsum(const TensorArgument& x, Setting<HostInt> axis, Setting<DType> dtype, bool include_initial) {
  const auto [lines, along] =
      lines_to_accumulate("cumsum", x, axis, dtype, include_initial ? std::optional(0) : std::nullopt);
  return cumsum(detail::make_tensor(lines), along);
}

template <>
Tensor cumprod(const TensorArgument& x, Setting<HostInt> axis, Setting<DType> dtype, bool include_initial) {
  static const Op kRecurrence = ir::op_named("recurrence");
  const auto [lines, along] =
      lines_to_accumulate("cumprod", x, axis, dtype, include_initial ? std::optional(1) : std::nullopt);
  // Adding -0 changes no number.
  const Operand is_first = map(Op::equal, positions_along(shape(lines), along), constant(0, i64));
  const Operand starts = select(is_first, lines, constant(-0.0, ops::dtype(lines)));
  return result(apply(kRecurrence, {.axis = along}, lines, starts), lines.weak);
}

template <>
Tensor diff(const TensorArgument& x, HostInt axis, HostInt n, const OptionalTensor& prepend,
            const OptionalTensor& append) {
  const Dims whole = read_shape(x, "diff");
  const int along = detail::resolve_axis("diff", axis, whole);
  if (n < 0) raise("diff: the order must not be negative, but is ", n);
  if (n == 0) return x;
  std::vector<Tensor> parts{x};
  if (prepend.is_given()) parts.insert(parts.begin(), edge_of(x, prepend, along));
  if (append.is_given()) parts.push_back(edge_of(x, append, along));
  Tensor values = concat(parts, along);
  for (std::int64_t i = 0; i < n && read_shape(values, "diff")[along] != 0; ++i) {
    const Operand all = read(values);
    const Dim length = combined(Op::maximum, combined(Op::subtract, shape(all)[along], 1), 0);
    const auto from = [&](int start) {
      return detail::make_tensor(
          read_part(all, {IndexStep::Kind::window, shape(all), along, constant(start, i64), length}));
    };
    values = values.dtype() == boolean ? from(1) != from(0) : from(1) - from(0);
  }
  return values;
}

}  // namespace graph
