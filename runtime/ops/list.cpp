#include "graph/list.hpp"

#include <utility>

#include "graph/ops.hpp"
#include "ops/list_storage.h"
#include "ops/place.h"
#include "tensor/recorder.h"

namespace graph {

using namespace ops;
using detail::ListAccess;
using detail::recorder;

namespace {

void set_size(TensorList& list, Size size) {
  Tensor& own = ListAccess::size(list);
  if (recorder != nullptr) return recorder->assign_size(&own, value_of(size));
  own = detail::make_tensor(value_of(size));
}

void drop_rows(TensorList& list) {
  ListAccess::rows(list) = detail::make_tensor(blank());
  ListAccess::extents(list) = detail::make_tensor(blank());
}

Operand position_in(const char* op, const TensorList& list, const Tensor& index) {
  const Operand wanted = scalar(op, "a list's index", read(index, op));
  const Size size = size_of(list);
  const auto [position, in_range] = locate(op, wanted, size, size);
  require(in_range, op, ": index ", wanted, " is out of range for a list of size ", value_of(size));
  return position;
}

Operand tensor_at(const TensorList& list, const Operand& position) {
  const std::vector<Tensor>& mixed = ListAccess::mixed(list);
  return mixed.empty() ? read_row(list, position) : read(mixed[static_cast<std::size_t>(size_in(position))]);
}

/// A graph has one type for all rows. It is an error only when they are read, as with paths that disagree.
void spoil(const char* op, TensorList& list, const Operand& x) {
  const Operand rows = read(ListAccess::rows(list));
  const ir::Type held{dtype(rows), detail::without_axis(shape(rows), 0)};
  recorder->spoil(&ListAccess::rows(list),
                  detail::concatenate(op, ": a list of ", rows.weak ? "weak " : "", held, " is given ",
                                      x.weak ? "weak " : "", type(x),
                                      "; in a graph function, a list's tensors may not differ in dtype or device, "
                                      "nor their shapes in the number of axes"));
}

void put(const char* op, TensorList& list, const Operand& position, const Tensor& tensor, bool appends) {
  const Operand x = read(tensor, op);
  std::vector<Tensor>& mixed = ListAccess::mixed(list);
  if (recorder != nullptr && recorder->is_spoilt(&ListAccess::rows(list))) return;
  if (mixed.empty()) {
    if (size_of(list) == 0 && !can_hold(list, x)) drop_rows(list);
    if (can_hold(list, x)) return write_row(list, position, x, appends);
    if (recorder != nullptr) return spoil(op, list, x);
    mixed = std::vector<Tensor>(list.begin(), list.end());
    drop_rows(list);
  }
  (appends ? mixed.emplace_back() : mixed[static_cast<std::size_t>(size_in(position))]) = detail::make_tensor(x);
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
  const Size size = size_of(*this);
  put("push_back", *this, value_of(size), x, /*appends=*/true);
  set_size(*this, combined(Op::add, size, 1));
}

void TensorList::pop_back() {
  const Size size = size_of(*this);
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
  return detail::make_tensor(tensor_at(*this, position_in("operator[]", *this, index)));
}

Tensor TensorList::front() const& { return detail::make_tensor(tensor_at(*this, position_in("front", *this, 0))); }
Tensor TensorList::back() const& { return detail::make_tensor(tensor_at(*this, position_in("back", *this, -1))); }

Element TensorList::operator[](const Tensor& index) & { return element("operator[]", index); }
Element TensorList::front() & { return element("front", 0); }
Element TensorList::back() & { return element("back", -1); }

void ops::replace_in(TensorList& list, const Tensor& position, const Tensor& x) {
  put("operator[]", list, position_in("operator[]", list, position), x, /*appends=*/false);
}

Tensor stack(const TensorList& list, HostInt axis) {
  if (const std::vector<Tensor>& mixed = ListAccess::mixed(list); !mixed.empty()) return stack(mixed, axis);
  const Operand rows = stacked_rows(list);
  const auto along = detail::resolve_axis("stack", axis, detail::without_axis(shape(rows), 0), rank(rows));
  Shape axes;
  for (std::size_t other = 1; other < rank(rows); ++other) axes.push_back(static_cast<std::int64_t>(other));
  axes.insert(static_cast<std::size_t>(along), 0);
  return result(ops::transpose(rows, axes), rows.weak);
}

}  // namespace graph
