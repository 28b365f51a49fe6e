#include "trace/join.h"

#include <algorithm>
#include "ops/list_storage.h"

#include "graph/error.hpp"
#include "tensor/raise.h"

namespace graph::trace {

using detail::concatenate;
using Kind = State::Kind;

namespace {

/// Opens the dimensions in which two shapes differ. Fixed shapes must agree: the run would pay for a slip of the
/// user's.
bool widen(Shape& shape, const Shape& other) {
  if (shape.size() != other.size() || (!ir::is_open(shape) && !ir::is_open(other))) return shape == other;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != other[axis]) shape[axis] = ir::kOpen;
  }
  return true;
}

}  // namespace

void JoinedType::add(const State& state) {
  if (state.kind == Kind::empty) has_empty_ = true;
  if (state.kind == Kind::poisoned && !poison_) poison_ = state.poison;
  if (state.kind != Kind::value || conflict_) return;
  const bool is_blank = ops::is_blank(state.contents);
  const bool replaces_blank = is_blank_ && ir::is_open(type_of(state.contents));
  const bool yields = is_blank && type_ && ir::is_open(*type_);
  if (replaces_blank) type_.reset();
  if (!is_blank) {
    mixes_devices_ = mixes_devices_ || clash(home_, home_of(state.contents));
    home_ = meet(home_, home_of(state.contents));
  }
  is_blank_ = is_blank && (is_blank_ || !type_);
  if (!yields) add_value(state.contents);
  if (replaces_blank || yields) type_->shape = ir::unnamed(type_->shape);
}

void JoinedType::add_value(const Contents& contents) {
  const ir::Type type = ops::type(contents);
  const bool weak = contents.weak;
  if (!weak && !ordinary_) ordinary_ = type;
  if (!type_) {
    type_ = type;
    weak_ = weak;
  } else if (!widen(type_->shape, type.shape)) {
    conflict_ = {*type_, type};
  } else if (!weak && ordinary_ && ordinary_->dtype != type.dtype) {
    conflict_ = {*ordinary_, type};
  } else {
    const detail::ElementType promoted = detail::promote({type_->dtype, weak_}, {type.dtype, weak});
    type_->dtype = promoted.dtype;
    weak_ = promoted.weak;
  }
}

ir::Type JoinedType::type() const {
  if (!type_) throw InternalError("a join of no values has no type");
  return {type_->dtype, ir::unnamed(type_->shape)};
}

detail::Traits JoinedType::traits() const {
  if (!detail::devices_in_use()) return {weak_};
  ir::Value value{.type = type()};
  return {weak_, detail::settled_home({.array = {}, .staged = &value, .home = home_})};
}

Shape JoinedType::known_names(const Trace& trace, const Scope& scope) const {
  Shape named = type_ ? type_->shape : Shape{};
  for (std::int64_t& dimension : named) {
    const ir::Value* size = ir::is_name(dimension) ? ir::size_named(dimension) : nullptr;
    if (size != nullptr && size->id >= scope.start.value && !trace.sizes.is_of_input(size)) dimension = ir::kOpen;
  }
  return named;
}

std::shared_ptr<const Poison> JoinedType::poison(Trace& trace, const Scope& scope, const Cell& cell,
                                                 Origin control) const {
  const bool is_loop = scope.kind == Scope::Kind::loop;
  const std::optional carried_by = is_loop ? std::optional(scope.control.loop) : std::nullopt;
  if (poison_ && !conflict_ && !mixes_devices_) {
    if (!is_loop || poison_->carried_by) return poison_;
    return std::make_shared<Poison>(Poison{poison_->message, poison_->control, carried_by});
  }

  const char* construct = "this branch";
  if (scope.kind == Scope::Kind::function) construct = "this function";
  if (scope.kind == Scope::Kind::breakable || scope.kind == Scope::Kind::trip) construct = "this statement";
  std::string problem;
  if (mixes_devices_) {
    problem = concatenate(" is on cpu on one path through ", is_loop ? "this loop" : construct,
                          " and on cuda on another; paths that a tensor chooses between must agree in device");
  } else if (!conflict_) {
    problem = is_loop ? " is empty when this loop starts; give it a value first"
                      : concatenate(" is assigned on only some paths through ", construct, "; give it a value first");
  } else if (is_loop) {
    problem = concatenate(" is ", conflict_->first, " before a trip of this loop and ", conflict_->second,
                          " after it; a loop that a tensor ends must keep dtypes and shapes");
  } else {
    problem = concatenate(" is ", conflict_->first, " on one path through ", construct, " and ", conflict_->second,
                          " on another; paths that a tensor chooses between must agree in dtype and shape");
  }
  return std::make_shared<Poison>(
      Poison{trace.located(scope.location, describe(cell.name) + problem), control, carried_by});
}

ir::Value* value_as(Trace& trace, ir::Region& region, const State& state, const ir::Type& type) {
  const auto primitive = [&](ir::Op op, ir::Value* operand, const ir::Attributes& attributes) {
    std::vector<ir::Node*> made;
    ir::add_primitive(*trace.graph, made, op, {operand}, attributes, trace.location());
    return Trace::append(region, made.back())->result();
  };
  const bool is_set = state.kind == Kind::value && !(ir::is_open(type) && ops::is_blank(state.contents));
  ir::Value* value = trace.value_in(region, is_set ? state.contents : Contents{Array::scalar(0)});
  if (value->type.dtype != type.dtype) value = primitive(ir::Op::cast, value, {.dtype = type.dtype});
  if (value->type.shape == type.shape) return value;
  Shape named = is_set ? ir::named_shape(*value) : detail::with_open_as(type.shape, 0);
  for (std::size_t axis = 0; axis < named.size(); ++axis) {
    if (!ir::is_open(type.shape[axis]) || ir::is_open(named[axis])) continue;
    named[axis] = ir::name_of(trace.value_in(region, {Array::scalar(named[axis])}));
  }
  return primitive(is_set ? ir::Op::resize : ir::Op::broadcast, value, {.shape = named});
}

void store_now(Trace& trace, ir::Region& region, const Cell& cell, const State& state) {
  if (!cell.leaf || state.kind != Kind::value) return;
  ir::Node* store = trace.graph->make_node(ir::Op::store, {trace.value_in(region, state.contents)}, trace.location());
  store->effect.destinations.push_back({*cell.leaf, traits_of(state.contents)});
  Trace::append(region, store);
}

State join_at_end(Trace& trace, const Scope& scope, Cell& cell, std::span<const Arrival> arrivals) {
  const State* first = &arrivals.front().state;
  bool agree = true;
  for (const Arrival& arrival : arrivals) {
    if (first->kind == Kind::unset) first = &arrival.state;
    agree = agree && (arrival.state.kind == Kind::unset || same(arrival.state, *first));
  }
  const ir::Value* staged = first->contents.staged;
  if (agree && (staged == nullptr || staged->id < scope.start.value)) return *first;

  JoinedType joined;
  Origin origin = agree ? Origin{} : scope.control;
  for (const Arrival& arrival : arrivals) {
    const State& state = trace.resolve(cell, arrival.state);
    joined.add(state);
    origin = join(origin, state.origin);
  }
  if (!joined.fits()) {
    for (const Arrival& arrival : arrivals) store_now(trace, *arrival.region, cell, arrival.state);
    return {.kind = Kind::poisoned, .poison = joined.poison(trace, scope, cell, scope.control)};
  }

  for (const Arrival& arrival : arrivals) {
    ir::Value* value = value_as(trace, *arrival.region, trace.resolve(cell, arrival.state), joined.type());
    arrival.region->nodes.back()->operands.push_back(value);
  }
  ir::Value* result = trace.graph->add_result(*scope.node, joined.type());
  ir::name_dimensions(*trace.graph, trace.region->nodes, *result, joined.known_names(trace, scope), scope.location);
  if (agree) trace.guards.note_forward(result, staged);
  return State::of(with_traits({{}, result}, joined.traits()), origin);
}

}  // namespace graph::trace
