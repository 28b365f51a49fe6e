#include "api/selection.h"

#include <algorithm>

#include "operands/broadcasting.h"
#include "operands/splits.h"

namespace graph::detail {

struct SliceAccess {
  static std::optional<ir::Dim> given(SliceBound bound) {
    return bound.value_ == SliceBound::kNone ? std::nullopt : std::optional(ops::given_size(bound.value_));
  }
  static std::optional<ir::Dim> start(const Slice& slice) { return given(slice.start_); }
  static std::optional<ir::Dim> stop(const Slice& slice) { return given(slice.stop_); }
  static std::int64_t step(const Slice& slice) { return slice.step_; }
};

}  // namespace graph::detail

namespace graph {

SliceBound::SliceBound(const Tensor& tensor) : SliceBound(WindowBound(tensor)) {}

SliceBound::SliceBound(WindowBound bound) {
  const ir::Dim given = ops::given_bound("Slice", "a bound", bound);
  value_ = given.is_open() ? detail::recorder->lend_size(given) : given.fixed();
}

void Slice::fix_bounds() {
  for (SliceBound* bound : {&start_, &stop_}) {
    if (const auto given = detail::SliceAccess::given(*bound)) bound->value_ = ops::on_host(*given);
  }
}

}  // namespace graph

namespace graph::ops {
namespace {

using detail::Index;
using detail::SliceAccess;
using Kind = IndexStep::Kind;

bool is_mask(const Operand& index) { return dtype(index) == boolean && !index.weak; }

/// A backward slice's bound, as the position after it.
Dim after_backward_bound(Dim bound, Dim size) {
  const Dim next = combined(Op::add, combined(Op::minimum, bound, size), 1);
  return chosen(are_equal(bound, -1), size, clamped_bound(next, size));
}

/// Steps, each of which indexes what those before it leave.
class Steps {
 public:
  explicit Steps(const Dims& whole) : shape_(whole) {}

  const Dims& shape() const { return shape_; }
  std::vector<IndexStep> take() && { return std::move(steps_); }

  void add(IndexStep step) {
    step.whole = shape_;
    shape_ = part_shape(step);
    steps_.push_back(std::move(step));
  }

  void reshape(const Dims& to) {
    if (to != shape_) add({.kind = Kind::reshape, .part = to});
  }

  /// Moves the axes, in this order, so that the first is at `to`.
  void move_axes(const Shape& moved, std::size_t to) {
    Shape order;
    for (std::int64_t axis = 0; axis < std::ssize(shape_); ++axis) {
      if (std::ranges::find(moved, axis) == moved.end()) order.push_back(axis);
    }
    for (const std::int64_t axis : moved) order.insert(to++, axis);
    if (!std::ranges::is_sorted(order)) add({.kind = Kind::transpose, .order = order});
  }

  /// Makes one axis of those from `first` up to `end`.
  void merge(std::size_t first, std::size_t end) {
    const Dims front =
        detail::joined(detail::dimensions(shape_, 0, first), {count(detail::dimensions(shape_, first, end))});
    reshape(detail::joined(front, detail::dimensions(shape_, end, shape_.size())));
  }

 private:
  Dims shape_;
  std::vector<IndexStep> steps_;
};

/// What an index does to one axis.
struct AxisPick {
  Operand indices{};          ///< Checked. Absent for a slice.
  Dim first = 0, extent = 0;  ///< The window in which a slice's positions lie.
  std::int64_t step = 1;

  bool is_slice() const { return indices.staged == nullptr && !indices.array; }
};

AxisPick pick_of(const char* op, const Slice& slice, Dim size) {
  // No axis is as long as the longest step, so longer ones pick the same.
  const std::int64_t step = std::clamp(SliceAccess::step(slice), -detail::kMaxElements, detail::kMaxElements);
  if (step == 0) raise(op, ": the step of a slice cannot be 0");
  const auto position = [&](std::optional<Dim> bound, Dim otherwise) {
    return !bound ? otherwise : step > 0 ? clamped_bound(*bound, size) : after_backward_bound(*bound, size);
  };
  const Dim first = position(step > 0 ? SliceAccess::start(slice) : SliceAccess::stop(slice), 0);
  const Dim end = position(step > 0 ? SliceAccess::stop(slice) : SliceAccess::start(slice), size);
  return {{}, first, first == 0 ? end : combined(Op::maximum, combined(Op::subtract, end, first), 0), step};
}

void add_strided(Steps& steps, int axis, const AxisPick& pick) {
  if (pick.step == -1) return steps.add({.kind = Kind::flip, .axis = axis});
  const std::int64_t stride = std::abs(pick.step);
  const Dim length = combined(Op::divide, combined(Op::add, pick.extent, stride - 1), stride);
  const Dim start = pick.step > 0 ? pick.first : combined(Op::subtract, combined(Op::add, pick.first, pick.extent), 1);
  const Operand offsets = map(Op::multiply, iota(length, i64), constant(pick.step, i64));
  steps.add({.kind = Kind::gather, .axis = axis, .index = map(Op::add, offsets, value_of(start))});
}

/// Requires the mask to have the shape of the axes from `first` on.
Operand flat_mask(const char* op, const Operand& mask, const Dims& whole, std::size_t first) {
  const Dims covered = detail::dimensions(whole, first, std::min(whole.size(), first + rank(mask)));
  require_sizes(are_equal(shape(mask), covered), op, ": a mask of shape ", shape(mask), " does not fit shape ", whole,
                " from axis ", first);
  return reshape(mask, {count(covered)});
}

class Selection {
 public:
  Selection(const char* op, const Dims& whole) : op_(op), whole_(whole) {}

  std::vector<IndexStep> of(std::span<const Index> indices) && {
    std::vector<Operand> tensors;
    std::size_t used = 0;
    for (const Index& index : indices) {
      if (index.kind == Index::Kind::tensor) tensors.push_back(read_index(*index.tensor, op_));
      if (index.kind == Index::Kind::tensor) used += is_mask(tensors.back()) ? rank(tensors.back()) : 1;
      if (index.kind == Index::Kind::slice) ++used;
    }
    if (used > whole_.size()) raise(op_, ": ", used, " indices are too many for shape ", whole_);
    if (std::ranges::count(indices, Index::Kind::ellipsis, &Index::kind) > 1)
      raise(op_, ": there can be only one ellipsis");
    auto tensor = tensors.begin();
    for (const Index& index : indices) {
      if (index.kind != Index::Kind::tensor) follows_tensor_ = false;
      if (index.kind == Index::Kind::tensor) add_tensor(*tensor++);
      if (index.kind == Index::Kind::slice) add_slice(*index.slice);
      if (index.kind == Index::Kind::new_axis) is_new_.push_back(true);
      for (std::size_t i = used; index.kind == Index::Kind::ellipsis && i < whole_.size(); ++i) add_slice({});
    }
    while (axis_ < whole_.size()) add_slice({});
    return steps();
  }

 private:
  void add_slice(const Slice& slice) {
    merged_.push_back(whole_[axis_++]);
    picks_.push_back(pick_of(op_, slice, merged_.back()));
    is_new_.push_back(false);
  }

  void add_tensor(const Operand& index) {
    // As in NumPy, the tensors' axes come first unless the tensors stand together.
    if (!follows_tensor_) gathered_at_ = gathered_at_ ? 0 : is_new_.size();
    follows_tensor_ = true;
    if (is_mask(index)) {
      mask_ = flat_mask(op_, index, whole_, axis_);
      axis_ += rank(index);
      merged_.push_back(shape(mask_).front());
      picks_.push_back({true_positions(mask_)});
    } else {
      picks_.push_back({checked_indices(op_, index, whole_, static_cast<int>(axis_))});
      merged_.push_back(whole_[axis_++]);
    }
    gathered_ = common_shape(op_, gathered_, shape(picks_.back().indices));
  }

  /// Windows and single positions come first, since a run of them is one copy.
  std::vector<IndexStep> steps() {
    Steps steps(whole_);
    steps.reshape(merged_);
    std::vector<AxisPick> left;
    for (AxisPick& pick : picks_) {
      const int axis = static_cast<int>(left.size());
      if (!pick.is_slice() && gathered_.empty()) {
        steps.add({.kind = Kind::position, .axis = axis, .index = std::move(pick.indices)});
        continue;
      }
      if (pick.is_slice() && std::abs(pick.step) == 1 && pick.extent != steps.shape()[axis])
        steps.add({.kind = Kind::window, .axis = axis, .index = value_of(pick.first), .length = pick.extent});
      left.push_back(std::move(pick));
    }
    for (std::size_t axis = 0; axis < left.size(); ++axis) {
      if (left[axis].step != 1) add_strided(steps, static_cast<int>(axis), left[axis]);
    }
    if (!gathered_.empty()) add_gather(steps, left);
    Dims result = steps.shape();
    for (std::size_t i = 0; i < is_new_.size(); ++i) {
      if (is_new_[i]) result.insert(i >= gathered_at_.value_or(0) ? i + gathered_.size() : i, 1);
    }
    steps.reshape(result);
    return std::move(steps).take();
  }

  /// Several tensors index the axes that they name as one, in row-major order.
  void add_gather(Steps& steps, std::span<const AxisPick> picks) const {
    Shape axes;
    Operand flat;
    for (std::size_t axis = 0; axis < picks.size(); ++axis) {
      if (picks[axis].is_slice()) continue;
      const Operand own = stretched(picks[axis].indices, gathered_);
      flat = axes.empty() ? own : map(Op::add, map(Op::multiply, flat, value_of(steps.shape()[axis])), own);
      axes.push_back(static_cast<std::int64_t>(axis));
    }
    const auto before = is_new_.begin() + static_cast<std::ptrdiff_t>(gathered_at_.value_or(0));
    const auto first = static_cast<std::size_t>(std::count(is_new_.begin(), before, false));
    steps.move_axes(axes, first);
    steps.merge(first, first + axes.size());
    steps.add({.kind = Kind::gather,
               .axis = static_cast<int>(first),
               .index = broadcast(flat, gathered_),
               .mask = axes.size() == 1 ? mask_ : Operand()});
  }

  const char* op_;
  Dims whole_;
  std::size_t axis_ = 0;
  Dims merged_;  ///< The whole, with each mask's axes as one.
  std::vector<AxisPick> picks_;
  Operand mask_;
  Dims gathered_;  ///< What the tensors broadcast to.
  /// For each axis of the result but those, whether `new_axis` made it.
  std::vector<bool> is_new_;
  std::optional<std::size_t> gathered_at_;
  bool follows_tensor_ = false;
};

}  // namespace

std::vector<IndexStep> selection_steps(const char* op, const Dims& whole, std::span<const Index> indices) {
  return Selection(op, whole).of(indices);
}

std::vector<IndexStep> steps_along(const char* op, const Dims& whole, std::int64_t axis, const Operand& index) {
  if (!is_mask(index)) return {index_step(op, whole, axis, index)};
  const int first = detail::resolve_axis(op, axis, whole, std::max<std::size_t>(whole.size(), 1));
  const Operand mask = flat_mask(op, index, whole, first);
  Steps steps(whole);
  steps.merge(first, first + rank(index));
  steps.add({.kind = Kind::gather, .axis = first, .index = true_positions(mask), .mask = mask});
  return std::move(steps).take();
}

Dim clamped_bound(Dim bound, Dim size) {
  if (bound == 0) return bound;
  const auto from_front = [&] { return combined(Op::minimum, bound, size); };
  const auto from_end = [&] { return combined(Op::maximum, combined(Op::add, size, bound), 0); };
  if (!is_open(bound)) return bound.fixed() > 0 ? from_front() : from_end();
  const Dim if_negative = from_end(), otherwise = from_front();
  return chosen(is_less(bound, 0), if_negative, otherwise);
}

Operand true_positions(const Operand& mask) {
  const Dim size = shape(mask).front(), room = combined(Op::add, size, 1);
  if (size == 0) return filled_beside(mask, 0, i64, {0});
  const Operand ones = cast(mask, i64);
  // The others all go to a spare place at the end.
  const Operand places = select(mask, map(Op::subtract, along(Op::cumsum, ones, 0), ones), value_of(size));
  const Operand packed = apply(Op::scatter, {}, filled_beside(mask, 0, i64, {room}), places, iota(size, i64));
  return read_part(packed, {Kind::window, {room}, 0, constant(0, i64), size_in(along(Op::reduce_sum, ones, 0))});
}

}  // namespace graph::ops
