#include "api/place.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "kernels/strided.h"
#include "operands/broadcasting.h"
#include "operands/direct.h"
#include "operands/recorder.h"
#include "operands/splits.h"

namespace graph::ops {
namespace {

void require_integers(const char* op, const Operand& indices) {
  if (!is_integer(dtype(indices))) raise(op, ": an index must be an integer, but got ", type(indices));
}

/// The value of a known scalar integer that an `i64` holds.
std::optional<std::int64_t> known_integer(const Operand& x) {
  if (!is_known(x) || rank(x) > 0) return std::nullopt;
  const auto value =
      detail::with_dtype(dtype(x), [&]<class T>(T) { return static_cast<std::int64_t>(*x.array.as<T>()); });
  return dtype(x) == u64 && value < 0 ? std::nullopt : std::optional(value);
}

Operand from_front(const Operand& indices, Dim size) {
  Operand wide = cast(indices, i64);
  if (!is_signed_integer(dtype(indices))) return wide;
  return select(map(Op::less, wide, constant(0, i64)), map(Op::add, wide, value_of(size)), wide);
}

/// An index that is out of range, if any is.
Operand riskiest(const Operand& indices, Dim size) {
  Operand highest = reduce_all(Op::reduce_max, indices);
  if (!is_signed_integer(dtype(indices))) return highest;
  return select(map(Op::less, cast(highest, i64), value_of(size)), reduce_all(Op::reduce_min, indices), highest);
}

bool is_box(const IndexStep& step) {
  return step.kind == IndexStep::Kind::position || step.kind == IndexStep::Kind::window;
}

/// The box of a tensor that a run of positions and windows picks.
class Box {
 public:
  explicit Box(const Dims& whole) : starts_(whole.size(), constant(0, i64)), extent_(whole) {
    for (std::size_t axis = 0; axis < whole.size(); ++axis) kept_axes_.push_back(static_cast<std::int64_t>(axis));
  }

  /// Takes that run from the front of the steps.
  Box(const Dims& whole, std::span<const IndexStep>& steps) : Box(whole) {
    for (; !steps.empty() && is_box(steps.front()); steps = steps.subspan(1)) narrow(steps.front());
  }

  void narrow(const IndexStep& step) {
    const auto axis = static_cast<std::size_t>(kept_axes_[step.axis]);
    starts_[axis] = known_integer(starts_[axis]) == 0 ? step.index : map(Op::add, starts_[axis], step.index);
    extent_[axis] = step.length;
    if (step.kind == IndexStep::Kind::position) kept_axes_.erase(step.axis);
  }

  Operand read(const Operand& x) const {
    Dims part;
    for (const std::int64_t axis : kept_axes_) part.push_back(extent_[axis]);
    // Only a failed check lets an index into an empty axis get here.
    if (has_no_elements(shape(x))) return filled_beside(x, 0, dtype(x), part);
    if (extent_ == shape(x)) return reshape(x, part);
    std::vector<Operand> operands = with_starts({x});
    return reshape(apply_shaped(Op::slice, operands, extent_), part);
  }

  /// The operands of an `update`, with the first left empty.
  std::vector<Operand> update_operands(const Operand& part) const { return with_starts({{}, reshape(part, extent_)}); }

 private:
  std::vector<Operand> with_starts(std::initializer_list<Operand> first) const {
    std::vector<Operand> operands;
    operands.reserve(first.size() + starts_.size());
    operands.insert(operands.end(), first);
    operands.insert(operands.end(), starts_.begin(), starts_.end());
    return operands;
  }

  std::vector<Operand> starts_;
  Dims extent_;
  Shape kept_axes_;
};

/// A primitive that replaces part of its first operand, which is left empty until the last moment.
struct Edit {
  Op op;
  int axis;
  std::vector<Operand> operands;

  Operand apply_to(Operand whole) && {
    const bool weak = whole.weak;
    operands.front() = std::move(whole);
    return with_weakness(apply_all(op, operands, {.axis = axis}), weak);
  }
};

Edit plan_edit(const Operand& whole, std::span<const IndexStep> steps, const Operand& value);

/// The whole that a step which picks every element made this part of.
Operand restored(const Operand& part, const IndexStep& step) {
  if (step.kind == IndexStep::Kind::flip) return along(Op::flip, part, step.axis);
  if (step.kind == IndexStep::Kind::reshape) return reshape(part, step.whole);
  Shape inverse = step.order;
  for (std::size_t axis = 0; axis < inverse.size(); ++axis) inverse[step.order[axis]] = static_cast<std::int64_t>(axis);
  return transpose(part, inverse);
}

Operand filled_where_masked(const Operand& whole, const IndexStep& step, const Operand& value) {
  const Dims inner = detail::dimensions(shape(whole), step.axis + 1, rank(whole));
  Dims lined_up{shape(whole)[step.axis]};
  while (lined_up.size() <= inner.size()) lined_up.push_back(1);
  return select(reshape(step.mask, lined_up), stretched(value, inner), whole);
}

/// Whether the first step is written by a primitive that replaces part of its operand.
bool is_edit(std::span<const IndexStep> steps, const Operand& value) {
  if (steps.empty() || (steps.size() == 1 && fills_mask(steps, rank(value)))) return false;
  return is_box(steps.front()) || steps.front().kind == IndexStep::Kind::gather;
}

Operand edited(Operand whole, std::span<const IndexStep> steps, const Operand& value) {
  if (has_no_elements(shape(whole))) return whole;
  if (is_edit(steps, value)) {
    Edit edit = plan_edit(whole, steps, value);
    return std::move(edit).apply_to(std::move(whole));
  }
  if (steps.empty()) return value;
  const IndexStep& first = steps.front();
  if (first.kind == IndexStep::Kind::gather) return filled_where_masked(whole, first, value);
  return restored(steps.size() == 1 ? value : edited(read_part(whole, first), steps.subspan(1), value), first);
}

Edit plan_edit(const Operand& whole, std::span<const IndexStep> steps, const Operand& value) {
  if (const IndexStep& first = steps.front(); first.kind == IndexStep::Kind::gather) {
    const Operand part = steps.size() == 1 ? value : edited(read_part(whole, first), steps.subspan(1), value);
    return {Op::scatter, first.axis, {{}, first.index, part}};
  }
  const Box box(shape(whole), steps);
  return {Op::update, 0, box.update_operands(steps.empty() ? value : edited(box.read(whole), steps, value))};
}

/// Eager code's write after a reshape. A reshaped copy would share the elements, and so could not be written in place.
void write_reshaped(Operand& root, std::span<const IndexStep> steps, const Operand& value) {
  void* elements = root.array.mutable_data();
  const Operand written =
      edited({detail::Array::borrowing(dtype(root), steps.front().part.fixed(), elements)}, steps.subspan(1), value);
  if (written.array.data() != elements) std::memmove(elements, written.array.data(), root.array.bytes());
  root.mark = {};
}

/// Where the step's part starts, if that is a row and plain eager code may simply copy it.
std::optional<std::int64_t> row_offset(const Operand& x, const IndexStep& step) {
  if (!is_plainly_eager() || step.kind != IndexStep::Kind::position || step.axis != 0) return std::nullopt;
  return *step.index.array.as<std::int64_t>() * (x.array.size() / x.array.shape().front());
}

}  // namespace

std::pair<Operand, Operand> locate(const char* op, const Operand& index, Dim size, Dim limit) {
  require_integers(op, index);
  const std::optional<std::int64_t> known = known_integer(index);
  if (known && !is_open(size) && !is_open(limit)) {
    const std::int64_t position = *known < 0 ? *known + size.fixed() : *known;
    return {constant(position, i64), constant(position >= 0 && position < limit.fixed(), boolean)};
  }
  const Operand position = known && *known >= 0 ? constant(*known, i64) : from_front(index, size);
  // Seen as unsigned, a position that is still negative is too large.
  return {position, map(Op::less, cast(position, u64), value_of(limit, u64))};
}

Operand checked_indices(const char* op, const Operand& indices, const Dims& whole, int axis) {
  require_integers(op, indices);
  if (has_no_elements(shape(indices))) return cast(indices, i64);
  const Dim size = whole[axis];
  if (const auto known = known_integer(indices); known && !is_open(size) && *known >= 0 && *known < size.fixed())
    return constant(*known, i64);
  const Operand tested = rank(indices) == 0 ? indices : riskiest(indices, size);
  const auto [position, in_range] = locate(op, tested, size, size);
  require(either(is_empty(shape(indices)), in_range), op, ": index ", tested, " is out of range for axis ", axis,
          " of shape ", whole);
  return rank(indices) == 0 ? position : from_front(indices, size);
}

Dim given_bound(const char* op, const char* role, WindowBound bound) {
  const Tensor* tensor = detail::TensorAccess::tensor(bound);
  if (tensor == nullptr) return given_size(detail::TensorAccess::number(bound));
  const Operand given = read_index(*tensor, op);
  if (!is_integer(dtype(given))) raise(op, ": ", role, " must be an integer, but got ", type(given));
  const Operand wide = cast(scalar(op, role, given), i64);
  return is_known(wide) ? Dim(std::max(*on_host(op, wide).as<std::int64_t>(), ir::kOpen + 1)) : size_in(wide);
}

IndexStep index_step(const char* op, const Dims& whole, std::int64_t axis, const Operand& index) {
  if (whole.empty()) raise(op, ": cannot index a tensor of shape []");
  const int resolved = detail::resolve_axis(op, axis, whole);
  const IndexStep::Kind kind = rank(index) == 0 ? IndexStep::Kind::position : IndexStep::Kind::gather;
  return {kind, whole, resolved, checked_indices(op, index, whole, resolved)};
}

IndexStep window_step(const char* op, const Dims& whole, std::int64_t axis, const Operand& start,
                      WindowBound given_length) {
  const int resolved = detail::resolve_axis(op, axis, whole);
  const Dim size = whole[resolved], length = given_bound(op, "the length", given_length);
  require_sizes(both(is_at_most(0, length), is_at_most(length, size)), op, ": length ", length, " does not fit axis ",
                resolved, " of shape ", whole);
  require_integers(op, start);
  const Operand first = scalar(op, "the start", start);
  const auto [position, in_range] =
      locate(op, first, size, combined(Op::subtract, size, combined(Op::subtract, length, 1)));
  require(in_range, op, ": start ", first, " with length ", value_of(length), " is out of range for axis ", resolved,
          " of shape ", whole);
  return {IndexStep::Kind::window, whole, resolved, position, length};
}

Dims part_shape(const IndexStep& step) {
  switch (step.kind) {
    case IndexStep::Kind::position:
      return detail::without_axis(step.whole, step.axis);
    case IndexStep::Kind::window:
      return detail::with_dimension(step.whole, step.axis, step.length);
    case IndexStep::Kind::gather:
      return detail::with_axis_replaced(step.whole, step.axis, shape(step.index));
    case IndexStep::Kind::reshape:
      return step.part;
    case IndexStep::Kind::flip:
      return step.whole;
    case IndexStep::Kind::transpose:
      break;
  }
  Dims part;
  for (const std::int64_t axis : step.order) part.push_back(step.whole[axis]);
  return part;
}

Operand read_part(Operand x, std::span<const IndexStep> steps) {
  while (!steps.empty()) {
    if (steps.size() > 1 && is_box(steps.front())) {
      x = with_weakness(Box(shape(x), steps).read(x), x.weak);
    } else {
      x = read_part(x, steps.front());
      steps = steps.subspan(1);
    }
  }
  return x;
}

Operand read_part(const Operand& x, const IndexStep& step) {
  if (step.kind == IndexStep::Kind::flip) return with_weakness(along(Op::flip, x, step.axis), x.weak);
  if (step.kind == IndexStep::Kind::reshape) return with_weakness(reshape(x, step.part), x.weak);
  if (step.kind == IndexStep::Kind::transpose) return with_weakness(transpose(x, step.order), x.weak);
  if (step.kind == IndexStep::Kind::gather)
    return with_weakness(apply(Op::gather, {.axis = step.axis}, x, step.index), x.weak);
  if (const std::optional<std::int64_t> offset = row_offset(x, step)) {
    return {kernels::stretch_of(x.array, detail::without_axis(x.array.shape(), 0), *offset), nullptr, x.weak};
  }
  Box box(shape(x));
  box.narrow(step);
  return with_weakness(box.read(x), x.weak);
}

Tensor take_part(const char* op, const Tensor& x, std::int64_t axis, const Tensor& index) {
  if (is_split(x)) return by_case(take_part, op, x, axis, index);
  const Operand whole = read(x, op);
  return detail::make_tensor(read_part(whole, index_step(op, shape(whole), axis, read_index(index, op))));
}

Tensor take_window(const char* op, const Tensor& x, std::int64_t axis, const Tensor& start, WindowBound length) {
  if (is_split(x)) return by_case(take_window, op, x, axis, start, length);
  const Operand whole = read(x, op);
  return detail::make_tensor(read_part(whole, window_step(op, shape(whole), axis, read_index(start, op), length)));
}

Operand fit_to_part(const Operand& value, const Operand& part) {
  if (shape(value) == shape(part)) return with_weakness(cast(value, dtype(part)), part.weak);
  // As in NumPy, a value may have more axes than the part when they are leading ones of size 1.
  Dims trimmed = shape(value);
  Operand fits = constant(true, boolean);
  for (; trimmed.size() > rank(part); trimmed.erase(0)) fits = both(fits, are_equal(trimmed.front(), 1));
  require_sizes(both(fits, can_broadcast(trimmed, shape(part))), "operator[]: cannot write shape ", shape(value),
                " into a part of shape ", shape(part));
  return with_weakness(spread(reshape(cast(value, dtype(part)), trimmed), shape(part)), part.weak);
}

void edit_in_place(Tensor& root, Op op, int axis, std::span<Operand> operands) {
  if (detail::recorder != nullptr) {
    operands.front() = read(root);
  } else {
    // Unsharing is what can fail, so it comes before the root gives up its elements. But a tangent ends with those.
    if (interceptor == nullptr || detail::raw_contents(root).mark.tape == 0)
      detail::raw_contents(root).array.mutable_address();
    operands.front() = std::move(detail::raw_contents(root));
  }
  const bool weak = operands.front().weak;
  try {
    root = result(apply_all(op, operands, {.axis = axis}), weak);
  } catch (...) {
    // Operands from another device, or a device without room for them.
    if (detail::recorder == nullptr) detail::raw_contents(root) = std::move(operands.front());
    throw;
  }
}

bool fills_mask(std::span<const IndexStep> steps, std::size_t value_rank) {
  const IndexStep& last = steps.back();
  const bool has_mask = last.mask.staged != nullptr || last.mask.array;
  return has_mask && value_rank + last.axis < last.whole.size();
}

void write_part(const detail::IndexedPart& place, const Operand& value) {
  Operand whole = read(*place.root, "operator[]");
  const Dims& indexed = place.steps.front().whole;
  const bool has_type = type(whole) == ir::Type{dtype(value), indexed.erased()};
  require_sizes(has_type ? are_equal(shape(whole), indexed) : constant(false, boolean),
                "operator[]: the tensor changed from ", dtype(value), indexed, " to ", dtype(whole), shape(whole),
                " between indexing and writing");
  if (has_no_elements(shape(whole))) return;
  if (const auto offset = place.steps.size() == 1 ? row_offset(whole, place.steps.front()) : std::nullopt) {
    whole = {};
    Operand& root = detail::raw_contents(*place.root);
    std::memcpy(root.array.as_mutable<char>() + *offset * dtype_size(dtype(value)), value.array.data(),
                value.array.bytes());
    root.mark = {};
    return;
  }
  const std::span steps(place.steps);
  if (is_plainly_eager() && steps.front().kind == IndexStep::Kind::reshape && is_edit(steps.subspan(1), value)) {
    whole = {};
    return write_reshaped(detail::raw_contents(*place.root), steps, value);
  }
  if (!is_edit(steps, value)) {
    *place.root = result(edited(whole, steps, value), whole.weak);
    return;
  }
  Edit edit = plan_edit(whole, steps, value);
  whole = {};
  edit_in_place(*place.root, edit.op, edit.axis, edit.operands);
}

}  // namespace graph::ops
