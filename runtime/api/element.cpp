// `x[i]`, `x.at(...)` and `x(...)`, for reading and writing.
#include <utility>

#include "api/list_storage.h"
#include "api/place.h"
#include "api/selection.h"
#include "operands/promote.h"

namespace graph {

using namespace ops;
using detail::IndexedPart;

namespace {

constexpr const char* kSubscript = "operator[]";
constexpr const char* kCall = "operator()";

Element&& update(const char* op, Op primitive, Element& target, const Tensor& other) {
  return std::move(target) = binary(op, primitive, target, other);
}

Tensor part_along(const char* op, const Tensor& x, std::int64_t axis, const Tensor& index) {
  if (is_split(x)) return by_case(part_along, op, x, axis, index);
  const Operand whole = read(x, op);
  return detail::make_tensor(read_part(whole, steps_along(op, shape(whole), axis, read_index(index, op))));
}

Tensor selected_part(const Tensor& x, std::span<const detail::Index> indices) {
  if (is_split(x)) return by_case(selected_part, x, indices);
  const Operand whole = read(x, kCall);
  return detail::make_tensor(read_part(whole, selection_steps(kCall, shape(whole), indices)));
}

/// Takes more steps from a place, whose value is `whole`.
Operand step_into(IndexedPart& place, const Operand& whole, std::vector<IndexStep> steps) {
  if (steps.empty()) steps.push_back({.kind = IndexStep::Kind::reshape, .whole = shape(whole), .part = shape(whole)});
  Operand part = read_part(whole, steps);
  if (!place.steps.empty()) steps.insert(steps.begin(), place.steps.begin(), place.steps.end());
  place.steps = std::move(steps);
  return part;
}

Operand index_into(IndexedPart& place, const char* op, const Tensor& x, std::int64_t axis, const Tensor& index) {
  if (is_split(x)) (void)part_along(op, x, axis, index);  // The cases in which that throws are gone afterwards.
  const Operand whole = read(x, op);
  return step_into(place, whole, steps_along(op, shape(whole), axis, read_index(index, op)));
}

Operand select_into(IndexedPart& place, const Tensor& x, std::span<const detail::Index> indices) {
  if (is_split(x)) (void)selected_part(x, indices);
  const Operand whole = read(x, kCall);
  return step_into(place, whole, selection_steps(kCall, shape(whole), indices));
}

Operand window_into(IndexedPart& place, const Tensor& x, std::int64_t axis, const Tensor& start, WindowBound length) {
  if (is_split(x)) (void)take_window("at", x, axis, start, length);
  const Operand whole = read(x, "at");
  return read_part(whole,
                   place.steps.emplace_back(window_step("at", shape(whole), axis, read_index(start, "at"), length)));
}

Operand fitted_to(const Tensor& value, const Operand& part) {
  if (!is_split(value)) return fit_to_part(read(value, "operator="), part);
  return read(map_cases(value, [&](const Tensor& each) { return detail::make_tensor(fitted_to(each, part)); }));
}

void write_into_list(const IndexedPart& place, const Operand& value) {
  const Tensor position = detail::make_tensor(place.position);
  Tensor whole = std::as_const(*place.list)[position];
  write_part({&whole, place.steps}, value);
  replace_in(*place.list, position, whole);
}

}  // namespace

Tensor Tensor::operator[](const Tensor& index) const& { return part_along(kSubscript, *this, 0, index); }

Tensor Tensor::at(HostInt axis, const Tensor& index) const& { return part_along("at", *this, axis, index); }

Tensor Tensor::at(HostInt axis, const Tensor& start, WindowBound length) const& {
  return take_window("at", *this, axis, start, length);
}

Element Tensor::operator[](const Tensor& index) & {
  IndexedPart part = {this, {}};
  return {index_into(part, kSubscript, *this, 0, index), std::move(part)};
}

Element Tensor::at(HostInt axis, const Tensor& index) & {
  IndexedPart part = {this, {}};
  return {index_into(part, "at", *this, axis, index), std::move(part)};
}

Element Tensor::at(HostInt axis, const Tensor& start, WindowBound length) & {
  IndexedPart part = {this, {}};
  return {window_into(part, *this, axis, start, length), std::move(part)};
}

Element Element::operator[](const Tensor& index) && {
  IndexedPart part = place();
  return {index_into(part, kSubscript, *this, 0, index), std::move(part)};
}

Element Element::at(HostInt axis, const Tensor& index) && {
  IndexedPart part = place();
  return {index_into(part, "at", *this, axis, index), std::move(part)};
}

Element Element::at(HostInt axis, const Tensor& start, WindowBound length) && {
  IndexedPart part = place();
  return {window_into(part, *this, axis, start, length), std::move(part)};
}

Tensor Tensor::selected(std::initializer_list<detail::Index> indices) const { return selected_part(*this, indices); }

Element Tensor::selected_place(std::initializer_list<detail::Index> indices) {
  IndexedPart part = {this, {}};
  return {select_into(part, *this, indices), std::move(part)};
}

Element Element::selected_within(std::initializer_list<detail::Index> indices) {
  IndexedPart part = place();
  return {select_into(part, *this, indices), std::move(part)};
}

Element::Element(detail::Contents part, IndexedPart&& place)
    : Tensor(Adopt{}, std::move(part)), place_(new IndexedPart(std::move(place))) {}

Element::Element(const Tensor& part, IndexedPart&& place) : Tensor(part), place_(new IndexedPart(std::move(place))) {}

Element::~Element() { delete place_; }

IndexedPart Element::place() { return place_ != nullptr ? *place_ : IndexedPart{this, {}}; }

Element& Element::operator=(const Element& other) & {
  if (this != &other) Tensor::operator=(other);
  return *this;
}

Element&& Element::operator=(const Tensor& value) && {
  const bool is_in_list = place_ != nullptr && place_->list != nullptr;
  if (is_in_list && place_->steps.empty()) {
    replace_in(*place_->list, detail::make_tensor(place_->position), value);
    Tensor::operator=(value);
    return std::move(*this);
  }
  Operand fitted = fitted_to(value, read(*this, "operator="));
  if (place_ != nullptr) {
    const bool fills = !is_split(value) && fills_mask(place_->steps, rank(read(value)));
    const Operand written = fills ? cast(read(value), ops::dtype(fitted)) : fitted;
    is_in_list ? write_into_list(*place_, written) : write_part(*place_, written);
  }
  Tensor::operator=(detail::make_tensor(std::move(fitted)));
  return std::move(*this);
}

Element&& Element::operator+=(const Tensor& other) && { return update("operator+=", Op::add, *this, other); }
Element&& Element::operator-=(const Tensor& other) && { return update("operator-=", Op::subtract, *this, other); }
Element&& Element::operator*=(const Tensor& other) && { return update("operator*=", Op::multiply, *this, other); }
Element&& Element::operator/=(const Tensor& other) && { return update("operator/=", Op::divide, *this, other); }
Element&& Element::operator%=(const Tensor& other) && { return update("operator%=", Op::remainder, *this, other); }
Element&& Element::operator&=(const Tensor& other) && { return update("operator&=", Op::bit_and, *this, other); }
Element&& Element::operator|=(const Tensor& other) && { return update("operator|=", Op::bit_or, *this, other); }
Element&& Element::operator^=(const Tensor& other) && { return update("operator^=", Op::bit_xor, *this, other); }
Element&& Element::operator<<=(const Tensor& other) && { return update("operator<<=", Op::shift_left, *this, other); }
Element&& Element::operator>>=(const Tensor& other) && { return update("operator>>=", Op::shift_right, *this, other); }
Element&& Element::operator++() && { return update("operator++", Op::add, *this, 1); }
Element&& Element::operator--() && { return update("operator--", Op::subtract, *this, 1); }

Tensor Element::operator++(int) && {
  Tensor before = *this;
  update("operator++", Op::add, *this, 1);
  return before;
}

Tensor Element::operator--(int) && {
  Tensor before = *this;
  update("operator--", Op::subtract, *this, 1);
  return before;
}

void swap(Element&& a, Element&& b) {  // NOLINT(performance-noexcept-swap): the shapes may not fit.
  const Tensor first = a;
  std::move(a) = b;
  std::move(b) = first;
}

void swap(Element&& a, Tensor& b) {
  const Tensor first = a;
  std::move(a) = b;
  b = first;
}

void swap(Tensor& a, Element&& b) { swap(std::move(b), a); }

}  // namespace graph
