#include "api/list_storage.h"

#include "api/place.h"
#include "operands/promote.h"
#include "operands/recorder.h"

namespace graph::ops {

namespace {

using detail::joined;
using detail::ListAccess;

bool has_no_rows(const Operand& x) { return shape(x).front() == 0; }
Dims row_shape(const Operand& rows) { return detail::without_axis(shape(rows), 0); }

/// A graph keeps such a dimension open even where it knows the size, so that every path has one type.
Dim opened(Dim size) {
  return is_open(size) || detail::recorder == nullptr ? size : size_in(detail::recorder->staged(value_of(size)));
}

/// Small tensors start with room for several.
Dim least_capacity(const Operand& x) {
  constexpr std::int64_t kElements = 32;
  if (is_open(shape(x))) return 1;
  return std::max<std::int64_t>(kElements / std::max<std::int64_t>(count(shape(x)).fixed(), 1), 1);
}

/// `front`, and the starts of a window: `position` on axis 0, and zeros.
std::vector<Operand> at_row(std::vector<Operand> front, const Operand& position, std::size_t axes) {
  front.push_back(position);
  front.insert(front.end(), axes - 1, constant(0, i64));
  return front;
}

Operand rows_from(const Operand& x, const Operand& position, const Dims& window) {
  std::vector<Operand> operands = at_row({x}, position, rank(x));
  return apply_shaped(Op::slice, operands, window);
}

void overwrite_rows(Tensor& root, const Operand& position, const Operand& window) {
  std::vector<Operand> operands = at_row({{}, window}, position, rank(window));
  edit_in_place(root, Op::update, 0, operands);
}

Operand as_extents(const Dims& sizes) {
  std::vector<Operand> parts;
  for (const Dim size : sizes) parts.push_back(reshape(value_of(size), {1, 1}));
  return parts.size() == 1 ? parts.front() : apply_all(Op::concat, parts, {.axis = 1});
}

/// The first tensor of another shape brings the table of extents. Those before it all had the rows' own shape.
void record_extents(TensorList& list, const Dims& rows, Dim capacity, const Operand& position, const Dims& own) {
  const auto axes = std::ssize(own);
  Tensor& extents = ListAccess::extents(list);
  Operand table = read(extents);
  if (has_no_rows(table)) table = beside({detail::Array(i64, {0, axes})}, read(ListAccess::rows(list)));
  const Dim missing = chosen(are_equal(shape(table).front(), 0), size_of(list), 0);
  extents = result(resize(std::exchange(table, {}), Dims{capacity, axes}), false);
  if (missing != 0) overwrite_rows(extents, constant(0, i64), broadcast(as_extents(rows), {missing, axes}));
  overwrite_rows(extents, position, as_extents(own));
}

Dims shape_at(const Operand& rows, const Operand& extents, const Operand& position) {
  Dims own = row_shape(rows);
  if (has_no_rows(extents)) return own;
  const Dim recorded = shape(extents).front(), axes = shape(extents).back();
  const Operand row = rows_from(resize(extents, {combined(Op::maximum, recorded, 1), axes}), position, {1, axes});
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    if (!is_known(rows) && !is_open(own[axis])) continue;
    const Operand size = apply(Op::gather, {}, flatten(row), constant(axis, i64));
    own[axis] = chosen(is_less(0, recorded), size_in(size), own[axis]);
  }
  return own;
}

void require_one_shape(const Operand& extents, Dim size, const Dims& first) {
  const Dim axes = shape(extents).back();
  const Operand table = resize(extents, {size, axes});
  const Operand differs = along(Op::reduce_max, map(Op::not_equal, table, resize(extents, {1, axes})), 1);
  const Operand other = apply(Op::gather, {}, table, along(Op::argmax, differs, 0));
  require(map(Op::bit_not, along(Op::reduce_max, differs, 0)), "stack: shapes ", first, " and ", other, " differ");
}

}  // namespace

Operand blank() {
  // Never destroyed, since the destructor of any static may make a list.
  static const auto* const kNothing = new detail::Array(boolean, {0});
  return {*kNothing, nullptr, true};
}

bool is_blank(const Operand& x) { return x.weak && dtype(x) == boolean && shape(x) == Dims{0}; }

Dim size_of(const TensorList& list) {
  const Tensor& size = ListAccess::size(list);
  return size_in(detail::recorder != nullptr ? detail::recorder->read_size(&size) : read(size));
}

bool can_hold(const TensorList& list, const Operand& x) {
  const Operand rows = read(ListAccess::rows(list));
  if (has_no_rows(rows)) return true;
  if (rank(rows) != rank(x) + 1 || clash(placement_of(rows), placement_of(x))) return false;
  if (!rows.weak && !x.weak) return dtype(rows) == dtype(x);
  return rows.weak == x.weak || !common_type(rows, x).weak;
}

void write_row(TensorList& list, const Operand& position, const Operand& x, bool appends) {
  Tensor& placement = ListAccess::rows(list);
  Operand rows = read(placement);
  if (has_no_rows(rows)) {
    placement = result(resize(insert_axis(x, 0), joined(Dims{opened(least_capacity(x))}, shape(x))), x.weak);
    return;
  }
  const Dims before = row_shape(rows);
  Dims room = shape(rows);
  if (const Dim capacity = room.front(); appends) {
    const Dim doubled = combined(Op::maximum, combined(Op::multiply, capacity, 2), least_capacity(x));
    room[0] = chosen(is_less(size_of(list), capacity), capacity, doubled);
  }
  for (std::size_t axis = 0; axis < before.size(); ++axis) {
    const Dim have = before[axis], need = shape(x)[axis];
    if (have == need) continue;
    const Dim grown = combined(Op::maximum, need, combined(Op::add, have, combined(Op::divide, have, 2)));
    room[axis + 1] = opened(chosen(is_at_most(need, have), have, grown));
  }
  const ElementType type = common_type(rows, x);
  rows = resize(cast(rows, type.dtype), room);
  if (shape(x) != before || !has_no_rows(read(ListAccess::extents(list)))) {
    record_extents(list, before, room.front(), position, shape(x));
  }
  placement = result(std::move(rows), type.weak);
  overwrite_rows(placement, position, insert_axis(cast(x, type.dtype), 0));
}

Operand read_row(const TensorList& list, const Operand& position) {
  const Operand rows = read(ListAccess::rows(list));
  // An early pass over a loop may not have seen the tensors that make its size staged.
  require(constant(!has_no_rows(rows), boolean), "the list is empty");
  const Dims own = shape_at(rows, read(ListAccess::extents(list)), position);
  return with_weakness(reshape(rows_from(rows, position, joined(Dims{1}, own)), own), rows.weak);
}

Operand stacked_rows(const TensorList& list) {
  const Operand rows = read(ListAccess::rows(list)), extents = read(ListAccess::extents(list));
  const Dim size = size_of(list);
  require(has_no_rows(rows) ? constant(false, boolean) : is_less(0, size), "stack: the list is empty");
  const Dims each = shape_at(rows, extents, constant(0, i64));
  if (!has_no_rows(extents)) require_one_shape(extents, size, each);
  return with_weakness(rows_from(rows, constant(0, i64), joined(Dims{size}, each)), rows.weak);
}

}  // namespace graph::ops
