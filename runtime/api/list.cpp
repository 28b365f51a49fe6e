#include "graph/list.hpp"

#include <utility>

#include "api/list_storage.h"
#include "api/place.h"
#include "graph/ops.hpp"
#include "operands/promote.h"
#include "operands/recorder.h"

namespace graph {

using namespace ops;
using detail::ListAccess;
using detail::recorder;

namespace {

void set_size(TensorList& list, Dim size) {
  Tensor& own = ListAccess::size(list);
  if (recorder != nullptr) return recorder->assign_size(&own, value_of(size));
  own = detail::make_tensor(value_of(size));
}

void drop_rows(TensorList& list) {
  ListAccess::rows(list) = detail::make_tensor(blank());
  ListAccess::extents(list) = detail::make_tensor(blank());
}

Operand position_in(const char* op, const TensorList& list, const Tensor& index) {
  const Operand wanted = scalar(op, "a list's index", read_index(index, op));
  const Dim size = size_of(list);
  const auto [position, in_range] = locate(op, wanted, size, size);
  require(in_range, op, ": index ", wanted, " is out of range for a list of size ", value_of(size));
  return position;
}

/// `reader(list)`, where the type of the list's rows depends on the path.
template <class Reader>
Tensor read_by_case(const TensorList& list, const Reader& reader) {
  return map_cases(ListAccess::rows(list), [&](const Tensor& rows) {
    TensorList narrowed = list;
    ListAccess::rows(narrowed) = rows;
    return reader(narrowed);
  });
}

Tensor tensor_at(const TensorList& list, const Operand& position) {
  if (is_split(ListAccess::rows(list))) {
    return read_by_case(list, [&](const TensorList& each) { return tensor_at(each, position); });
  }
  const std::vector<Tensor>& mixed = ListAccess::mixed(list);
  return mixed.empty() ? detail::make_tensor(read_row(list, position))
                       : mixed[static_cast<std::size_t>(size_in(position).fixed())];
}

std::string mismatch(const char* op, const TensorList& list, const Operand& x) {
  const Operand rows = read(ListAccess::rows(list));
  const ir::NamedType held{dtype(rows), detail::without_axis(shape(rows), 0)};
  return detail::concatenate(op, ": a list of ", rows.weak ? "weak " : "", held, " is given ", x.weak ? "weak " : "",
                             type(x),
                             "; in a graph function, a list's tensors may not differ in dtype or device, "
                             "nor their shapes in the number of axes");
}

/// Returns false if the rows cannot take the tensor beside those that they hold.
bool put_in_rows(TensorList& list, const Operand& position, const Operand& x, bool appends) {
  if (size_of(list) == 0 && !can_hold(list, x)) drop_rows(list);
  if (!can_hold(list, x)) return false;
  Tensor& rows = ListAccess::rows(list);
  if (recorder == nullptr || !appends || !splits().may_be_blank(rows) ||
      common_type(read(rows), x) == element_type(x)) {
    write_row(list, position, x, appends);
    return true;
  }
  // Only rows that this very run has pushed may promote the tensor.
  const Operand held = read(rows);
  const Tensor blank_or_not = splits().make({cast(is_less(0, shape(held).front()), i32), {blank(), held}});
  for_each_case(
      [&](const Tensor& each) {
        rows = each;
        write_row(list, position, x, appends);
      },
      blank_or_not);
  return true;
}

/// A graph has one type for all rows. Another is an error only when they are read, as with paths that disagree.
void put_while_tracing(const char* op, TensorList& list, const Operand& position, const Tensor& tensor, bool appends) {
  Tensor& rows = ListAccess::rows(list);
  if (recorder->is_poisoned(&rows)) return (void)splits().read(tensor);
  if (!is_split(rows, tensor)) {
    const Operand x = read(tensor, op);
    if (!put_in_rows(list, position, x, appends)) recorder->poison(&rows, mismatch(op, list, x));
    return;
  }
  const auto put_case = [&](const Tensor& own_rows, const Tensor& own) {
    rows = own_rows;
    if (!put_in_rows(list, position, read(own), appends)) raise(mismatch(op, list, read(own)));
  };
  for_each_case(put_case, rows, tensor);
}

void put(const char* op, TensorList& list, const Operand& position, const Tensor& tensor, bool appends) {
  if (recorder != nullptr) return put_while_tracing(op, list, position, tensor, appends);
  const Operand x = read(tensor, op);
  std::vector<Tensor>& mixed = ListAccess::mixed(list);
  if (mixed.empty()) {
    if (put_in_rows(list, position, x, appends)) return;
    mixed = std::vector<Tensor>(list.begin(), list.end());
    drop_rows(list);
  }
  (appends ? mixed.emplace_back() : mixed[static_cast<std::size_t>(size_in(position).fixed())]) =
      detail::make_tensor(x);
}

}  // namespace

TensorList::TensorList()
    : rows_(detail::make_tensor(blank())), extents_(rows_), size_(detail::make_tensor(value_of(0))) {}

TensorList::TensorList(std::initializer_list<Tensor> tensors) : TensorList() {
  for (const Tensor& x : tensors) push_back(x);
}

TensorList::TensorList(TensorList&& other) noexcept : TensorList() { *this = std::move(other); }

TensorList& TensorList::operator=(TensorList&& other) & noexcept {
  if (this == &other) return *this;
  rows_ = other.rows_;
  extents_ = other.extents_;
  size_ = other.size_;
  mixed_ = std::move(other.mixed_);
  other.clear();
  return *this;
}

std::int64_t TensorList::size() const { return on_host(size_of(*this)); }

void TensorList::push_back(const Tensor& x) {
  const Dim size = size_of(*this);
  put("push_back", *this, value_of(size), x, /*appends=*/true);
  set_size(*this, combined(Op::add, size, 1));
}

void TensorList::pop_back() {
  const Dim size = size_of(*this);
  require(is_less(0, size), "pop_back: the list is empty");
  if (!mixed_.empty()) mixed_.pop_back();
  set_size(*this, combined(Op::subtract, size, 1));
}

void TensorList::clear() {
  drop_rows(*this);
  mixed_.clear();
  size_ = detail::make_tensor(value_of(0));
}

Element TensorList::element(const char* op, const Tensor& index) {
  const Operand position = position_in(op, *this, index);
  return {tensor_at(*this, position), {nullptr, {}, this, position}};
}

Tensor TensorList::operator[](const Tensor& index) const& {
  return tensor_at(*this, position_in("operator[]", *this, index));
}

Tensor TensorList::front() const& { return tensor_at(*this, position_in("front", *this, 0)); }
Tensor TensorList::back() const& { return tensor_at(*this, position_in("back", *this, -1)); }

Element TensorList::operator[](const Tensor& index) & { return element("operator[]", index); }
Element TensorList::front() & { return element("front", 0); }
Element TensorList::back() & { return element("back", -1); }

void ops::replace_in(TensorList& list, const Tensor& position, const Tensor& x) {
  put("operator[]", list, position_in("operator[]", list, position), x, /*appends=*/false);
}

Tensor stack(const TensorList& list, HostInt axis) {
  if (const std::vector<Tensor>& mixed = ListAccess::mixed(list); !mixed.empty()) return stack(mixed, axis);
  if (is_split(ListAccess::rows(list)))
    return read_by_case(list, [&](const TensorList& each) { return stack(each, axis); });
  const Operand rows = stacked_rows(list);
  const auto along = detail::resolve_axis("stack", axis, detail::without_axis(shape(rows), 0), rank(rows));
  Shape axes;
  for (std::size_t other = 1; other < rank(rows); ++other) axes.push_back(static_cast<std::int64_t>(other));
  axes.insert(static_cast<std::size_t>(along), 0);
  return result(ops::transpose(rows, axes), rows.weak);
}

}  // namespace graph
