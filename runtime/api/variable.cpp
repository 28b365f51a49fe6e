#include "graph/variable.hpp"

#include <atomic>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "api/watched_variables.h"
#include "graph/ops.hpp"
#include "operands/sizes.h"
#include "operands/splits.h"

namespace graph {

namespace {

constinit thread_local detail::WatchedVariable* innermost_watched = nullptr;

}  // namespace

/// It is a tensor, so that a tensor's address leads back to it.
struct Variable::Shared : Tensor {
  std::atomic<std::size_t> handles{1};
};

Variable::Variable(const Tensor& initial) : Variable(*new Shared) {
  static_cast<Tensor&>(*shared_) = astype(initial, initial.dtype());
}

Variable::Variable(const Variable& other) noexcept : shared_(other.shared_) {
  shared_->handles.fetch_add(1, std::memory_order_relaxed);
}

Variable& Variable::operator=(const Variable& other) noexcept {
  Variable copy(other);
  std::swap(shared_, copy.shared_);
  return *this;
}

Variable::~Variable() {
  if (shared_->handles.fetch_sub(1, std::memory_order_acq_rel) == 1) delete shared_;
}

Tensor Variable::value() const {
  if (innermost_watched == nullptr || detail::recorder != nullptr) return *shared_;
  return detail::make_tensor(detail::WatchedVariable::contents_of(*shared_));
}

const Variable& Variable::assign(const Tensor& value) const {
  if (ops::is_split(value)) {
    ops::for_each_case([&](const Tensor& each) { assign(each); }, value);
    return *this;
  }
  Tensor& own = *shared_;
  const ops::Operand held = detail::read(own, "Variable"), given = detail::read(value, "Variable");
  const ops::Operand has_kind = ops::constant(detail::kind_of(value.dtype()) <= detail::kind_of(own.dtype()), boolean);
  const bool fills = ops::rank(given) == 0;
  ops::require_sizes(fills ? has_kind : ops::both(has_kind, ops::are_equal(ops::shape(given), ops::shape(held))),
                     "Variable: it holds ", own.dtype(), ops::shape(held), ", and cannot be given ", value.dtype(),
                     ops::shape(given));
  if (detail::devices_in_use() && clash(placement_of(held), placement_of(given))) {
    detail::raise("Variable: it is on ", own.device(), ", and cannot be given a tensor on ", value.device(),
                  "; move that with to()");
  }
  const ops::Operand converted = beside(ops::cast(given, own.dtype()), held);
  own = ops::result(fills ? ops::broadcast(converted, ops::shape(held)) : ops::conformed(converted, ops::shape(held)),
                    false);
  if (detail::recorder == nullptr) detail::WatchedVariable::note_write(own);
  return *this;
}

// By way of the tensor's own assignments, which compute in its dtype.
const Variable& Variable::operator+=(const Tensor& other) const {
  Tensor next = value();
  return assign(next += other);
}

const Variable& Variable::operator-=(const Tensor& other) const {
  Tensor next = value();
  return assign(next -= other);
}

const Variable& Variable::operator*=(const Tensor& other) const {
  Tensor next = value();
  return assign(next *= other);
}

const Variable& Variable::operator/=(const Tensor& other) const {
  Tensor next = value();
  return assign(next /= other);
}

namespace detail {

WatchedVariable::WatchedVariable(const Tensor& variable, TapeMark mark)
    : variable_(&variable),
      before_(raw_contents(variable).mark),
      mark_(mark),
      outer_(std::exchange(innermost_watched, this)) {}

WatchedVariable::~WatchedVariable() { innermost_watched = outer_; }

Contents WatchedVariable::contents_of(const Tensor& tensor) {
  Contents contents = raw_contents(tensor);
  const WatchedVariable* watched = innermost_watched;
  while (watched != nullptr && watched->variable_ != &tensor) watched = watched->outer_;
  // A graph that reads the variable and writes it leaves another mark.
  if (watched != nullptr && contents.mark.tape == watched->before_.tape &&
      contents.mark.entry == watched->before_.entry)
    contents.mark = watched->mark_;
  return contents;
}

void WatchedVariable::note_write(const Tensor& variable) {
  for (WatchedVariable* watched = innermost_watched; watched != nullptr; watched = watched->outer_) {
    if (watched->variable_ == &variable) watched->variable_ = nullptr;
  }
}

const Tensor& VariableAccess::tensor(const Variable& variable) { return *variable.shared_; }

Variable VariableAccess::blank() { return Variable(*new Variable::Shared); }

Variable VariableAccess::owning(const Tensor& tensor) {
  auto* shared = static_cast<Variable::Shared*>(const_cast<Tensor*>(&tensor));
  shared->handles.fetch_add(1, std::memory_order_relaxed);
  return Variable(*shared);
}

}  // namespace detail
}  // namespace graph
