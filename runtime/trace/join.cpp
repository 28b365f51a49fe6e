#include "trace/join.h"

#include <algorithm>

#include "graph/error.hpp"
#include "tensor/raise.h"

namespace graph::trace {

using detail::concatenate;
using Kind = State::Kind;

void JoinedType::add(const State& state) {
  if (state.kind == Kind::empty) has_empty_ = true;
  if (state.kind == Kind::poisoned && !poison_) poison_ = state.poison;
  if (state.kind != Kind::value || conflict_) return;

  const ir::Type type = type_of(state.contents);
  const bool weak = state.contents.weak;
  if (!weak && !ordinary_) ordinary_ = type;
  if (!type_) {
    type_ = type;
    weak_ = weak;
  } else if (type_->shape != type.shape) {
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
  return *type_;
}

std::shared_ptr<const Poison> JoinedType::poison(Trace& trace, const Scope& scope, const Cell& cell,
                                                 Origin control) const {
  const bool is_loop = scope.kind == Scope::Kind::loop;
  const std::optional carried_by = is_loop ? std::optional(scope.control.loop) : std::nullopt;
  if (poison_ && !conflict_) {
    if (!is_loop || poison_->carried_by) return poison_;
    return std::make_shared<Poison>(Poison{poison_->message, poison_->control, carried_by});
  }

  const char* construct = "this branch";
  if (scope.kind == Scope::Kind::function) construct = "this function";
  if (scope.kind == Scope::Kind::breakable || scope.kind == Scope::Kind::trip) construct = "this statement";
  std::string problem;
  if (!conflict_) {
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
    return Trace::append(region, trace.graph->make_primitive(op, {operand}, attributes, trace.location()))->result();
  };
  ir::Value* value = trace.value_in(region, state.kind == Kind::value ? state.contents : Contents{Array::scalar(0)});
  if (value->type.dtype != type.dtype) value = primitive(ir::Op::cast, value, {.dtype = type.dtype});
  if (value->type.shape != type.shape) value = primitive(ir::Op::broadcast, value, {.shape = type.shape});
  return value;
}

void store_now(Trace& trace, ir::Region& region, const Cell& cell, const State& state) {
  if (!cell.leaf || state.kind != Kind::value) return;
  ir::Node* store = trace.graph->make_node(ir::Op::store, {trace.value_in(region, state.contents)}, trace.location());
  store->effect.destinations.push_back({*cell.leaf, state.contents.weak});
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
  if (agree) trace.guards.note_forward(result, staged);
  return State::of({{}, result, joined.weak()}, origin);
}

}  // namespace graph::trace
