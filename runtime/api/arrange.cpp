// Ops that change a tensor's shape.
#include <algorithm>
#include <optional>

#include "graph/ops.hpp"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

/// The parts in their promoted dtype and weakness.
std::vector<Operand> promoted(const char* op, std::span<const Tensor> tensors) {
  if (tensors.empty()) raise(op, ": needs at least one tensor");
  std::vector<Operand> parts;
  parts.reserve(tensors.size());
  for (const Tensor& tensor : tensors) parts.push_back(read(tensor, op));
  ElementType common = element_type(parts.front());
  for (const Operand& part : parts) common = detail::promote(common, element_type(part));
  for (Operand& part : parts) {
    if (element_type(part) != common) part = convert(part, common);
  }
  return parts;
}

Operand joined_along(std::vector<Operand> parts, int axis) {
  return parts.size() == 1 ? parts.front() : apply_all(Op::concat, parts, {.axis = axis});
}

bool any_is_split(std::span<const Tensor> tensors) { return std::ranges::any_of(tensors, is_split<Tensor>); }

Tensor concatenated(std::span<const Tensor> tensors, std::int64_t axis) {
  if (any_is_split(tensors)) return map_promoted(tensors, [&](auto parts) { return concatenated(parts, axis); });
  std::vector<Operand> parts = promoted("concat", tensors);
  const Operand first = parts.front();
  const int along = detail::resolve_axis("concat", axis, shape(first));
  Dims across = shape(first);
  for (const Operand& part : parts) {
    const Dims own =
        rank(part) == rank(first) ? detail::with_dimension(shape(part), along, across[along]) : shape(part);
    require_sizes(are_equal(across, own), "concat: shapes ", shape(first), " and ", shape(part),
                  " differ on more than axis ", along);
    across = merged(across, own);
  }
  for (Operand& part : parts) part = conformed(part, detail::with_dimension(across, along, shape(part)[along]));
  return result(joined_along(std::move(parts), along), first.weak);
}

Tensor stacked(const char* op, std::span<const Tensor> tensors, std::int64_t axis) {
  if (any_is_split(tensors)) return map_promoted(tensors, [&](auto parts) { return stacked(op, parts, axis); });
  std::vector<Operand> parts = promoted(op, tensors);
  const Operand first = parts.front();
  const int along = detail::resolve_axis(op, axis, shape(first), rank(first) + 1);
  Dims common = shape(first);
  for (const Operand& part : parts) {
    require_sizes(are_equal(common, shape(part)), op, ": shapes ", shape(first), " and ", shape(part), " differ");
    common = merged(common, shape(part));
  }
  for (Operand& part : parts) part = insert_axis(conformed(part, common), along);
  return result(joined_along(std::move(parts), along), first.weak);
}

/// The first shape's elements over the second's, where that is whole whatever the open sizes are.
std::optional<Dim> exact_quotient(Dims whole, const Dims& part) {
  for (const Dim size : part) {
    Dim* same = is_open(size) ? std::ranges::find(whole, size) : nullptr;
    if (same == whole.end()) return std::nullopt;
    if (same != nullptr) *same = 1;
  }
  const auto fixed_part = [](const Dims& shape) { return detail::with_open_as(shape.erased(), 1).elements(); };
  const std::int64_t above = fixed_part(whole), below = fixed_part(part);
  if (below == 0 || above % below != 0) return std::nullopt;
  // An open dimension that only moves keeps its name.
  Dim quotient = above / below;
  for (const Dim size : whole) quotient = combined(Op::multiply, quotient, is_open(size) ? size : 1);
  return quotient;
}

/// `wanted` with its -1, if it has one, filled in.
Dims reshaped(const Dims& from, const Dims& wanted) {
  if (!is_open(from) && !is_open(wanted)) return detail::resolve_reshape("reshape", from.fixed(), wanted.fixed());
  detail::without_unknown("reshape", detail::with_open_as(wanted.erased(), 1));
  Dims shape = wanted;
  std::ranges::replace(shape, Dim(-1), Dim(1));
  const auto unknown = static_cast<std::size_t>(std::ranges::find(wanted, Dim(-1)) - wanted.begin());
  const std::optional<Dim> quotient = exact_quotient(from, shape);
  Operand fits = constant(true, boolean);
  if (unknown < shape.size()) {
    const Dim others = count(shape);
    fits = is_less(0, others);
    if (others != 0) shape[unknown] = quotient ? *quotient : combined(Op::divide, count(from), others);
  }
  if (unknown < shape.size() ? !quotient : quotient != 1) fits = both(fits, are_equal(count(from), count(shape)));
  require_sizes(fits, "reshape: cannot arrange the ", count(from), " elements of shape ", from, " as ", wanted);
  return shape;
}

}  // namespace

Tensor reshape(const Tensor& x, const Shape& shape) {
  if (is_split(x)) return by_case(reshape, x, shape);
  const Operand value = read(x, "reshape");
  return result(ops::reshape(value, reshaped(ops::shape(value), given_shape(shape))), value.weak);
}

Tensor transpose(const Tensor& x) {
  if (is_split(x)) return by_case(transpose, x);
  const Operand value = read(x, "transpose");
  Shape reversed;
  for (std::size_t axis = 0; axis < rank(value); ++axis) reversed.insert(0, static_cast<std::int64_t>(axis));
  return result(ops::transpose(value, reversed), value.weak);
}

Tensor transpose(const Tensor& x, const Shape& axes) {
  if (is_split(x)) return by_case(transpose, x, axes);
  const Operand value = read(x, "transpose");
  Shape resolved;
  for (const std::int64_t axis : axes) resolved.push_back(detail::resolve_axis("transpose", axis, shape(value)));
  if (!detail::is_permutation(resolved, rank(value))) {
    raise("transpose: axes ", axes, " do not name each axis of shape ", shape(value), " once");
  }
  return result(ops::transpose(value, resolved), value.weak);
}

Tensor expand_dims(const Tensor& x, HostInt axis) {
  if (is_split(x)) return by_case(expand_dims, x, axis);
  const Operand value = read(x, "expand_dims");
  return result(insert_axis(value, detail::resolve_axis("expand_dims", axis, shape(value), rank(value) + 1)),
                value.weak);
}

Tensor squeeze(const Tensor& x, HostInt axis) {
  if (is_split(x)) return by_case(squeeze, x, axis);
  const Operand value = read(x, "squeeze");
  const int along = detail::resolve_axis("squeeze", axis, shape(value));
  require_sizes(are_equal(shape(value)[along], 1), "squeeze: axis ", along, " of shape ", shape(value),
                " does not have size 1");
  return result(ops::reshape(value, detail::without_axis(shape(value), along)), value.weak);
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  if (is_split(x)) return by_case(broadcast_to, x, shape);
  const Operand value = read(x, "broadcast_to");
  return result(checked_broadcast("broadcast_to", value, given_shape(shape)), value.weak);
}

Tensor concat(std::initializer_list<Tensor> parts, HostInt axis) { return concatenated(parts, axis); }

Tensor concat(const std::vector<Tensor>& parts, HostInt axis) { return concatenated(parts, axis); }

Tensor stack(std::initializer_list<Tensor> parts, HostInt axis) { return stacked("stack", parts, axis); }

Tensor stack(const std::vector<Tensor>& parts, HostInt axis) { return stacked("stack", parts, axis); }

Tensor detail::tensor_of(const std::vector<Tensor>& parts) {
  const auto ordinary = [](const Tensor& x) { return result(read(x), false); };
  const Tensor all = stacked("tensor", parts, 0);
  return is_split(all) ? map_cases(all, ordinary) : ordinary(all);
}

Tensor pad(const Tensor& x, HostInt width) {
  if (is_split(x)) return by_case(pad, x, width);
  Operand value = read(x, "pad");
  constexpr std::int64_t kWidest = std::int64_t{1} << 40;
  if (width < 0 || width > kWidest) raise("pad: cannot pad shape ", shape(value), " by ", width);
  if (width == 0 || rank(value) == 0) return detail::make_tensor(value);
  Dims padded;
  Shape before;
  for (const Dim size : shape(value)) {
    padded.push_back(combined(Op::add, size, 2 * width));
    before.push_back(width);
  }
  const bool weak = value.weak;
  return result(apply_shaped(Op::pad, {&value, 1}, padded, {.axes = before}), weak);
}

}  // namespace graph
