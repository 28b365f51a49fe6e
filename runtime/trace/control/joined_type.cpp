#include "trace/control/joined_type.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "api/list_storage.h"
#include "core/raise.h"
#include "graph/error.hpp"
#include "operands/splits.h"
#include "trace/control/join.h"

namespace graph::trace {

using detail::concatenate;
using Kind = State::Kind;

namespace {

using Case = JoinedType::Case;

constexpr std::size_t kMaxCases = 16;

/// Whether the shape of one of the values may come from a `concat` that is no older than `first_value`.
bool follows_concat(std::vector<const ir::Value*> pending, std::size_t first_value) {
  std::unordered_set<const ir::Value*> seen;
  while (!pending.empty()) {
    const ir::Value* value = pending.back();
    pending.pop_back();
    if (value->id < first_value || value->node == nullptr || value->type.shape.empty() || !seen.insert(value).second)
      continue;
    if (value->node->op == ir::Op::concat) return true;
    pending.insert(pending.end(), value->node->operands.begin(), value->node->operands.end());
  }
  return false;
}

/// Among cases of as many axes, this is the order of promotion.
auto width_of(const Case& each) {
  return std::tuple(each.type.shape.size(), detail::kind_of(each.type.dtype), !each.weak,
                    detail::definition_of(each.type.dtype).digits);
}

bool is_blank(const Case& each) { return each.weak && each.type == ops::named_type(ops::blank()); }
bool is_open(const Case& each) { return ir::is_open(each.type.shape); }

/// Zeros, for a path that has no value of this type. Sizes without a name are 0.
Contents placeholder(const ir::NamedType& type) {
  ir::Dims shape = type.shape;
  for (ir::Dim& size : shape) {
    if (size == ir::kOpen) size = ops::size_in(Trace::current().staged(ops::value_of(0)));
  }
  return ops::filled(0, type.dtype, shape);
}

/// The value, with each dimension open that is so in the shape.
Contents opened(const Contents& value, const ir::Dims& shape) {
  ir::Dims named = ops::shape(value);
  for (std::size_t axis = 0; axis < named.size(); ++axis) {
    if (!ir::is_open(shape[axis]) || ir::is_open(named[axis])) continue;
    named[axis] = ir::Dim::named(Trace::current().value_in(*Trace::current().region, ops::value_of(named[axis])));
  }
  return ops::resize(value, named);
}

}  // namespace

// Fixed shapes must agree unless the tensor grows: the run would pay for a slip of the user's.
bool JoinedType::can_share(const ir::Dims& a, const ir::Dims& b) const {
  return a == b || (a.size() == b.size() && (grows_ || ir::is_open(a) || ir::is_open(b)));
}

bool JoinedType::can_share(const Case& a, const Case& b) const {
  return a.type.dtype == b.type.dtype && a.weak == b.weak && can_share(a.type.shape, b.type.shape);
}

void JoinedType::look_for_growth(const Contents& value) {
  if (grows_ || ops::rank(value) == 0) return;
  if (value.staged != nullptr) staged_.push_back(value.staged);
  const auto differs_in_size = [&](const Case& each) {
    return each.type.shape.size() == ops::rank(value) && !can_share(each.type.shape, ops::shape(value));
  };
  if (std::ranges::none_of(cases_, differs_in_size)) return;
  for (const Scope* scope : trace_->control.scopes) {
    if (!scope->first_value_of_loop) continue;
    grows_ = follows_concat(staged_, *scope->first_value_of_loop) && trace_->specialisations.opens_inner_size();
    return;
  }
}

void JoinedType::add(const State& state) {
  if (state.kind == Kind::empty) has_empty_ = true;
  if (state.kind == Kind::poisoned && !poison_) poison_ = state.poison;
  if (!state.has_value() || conflict_) return;
  if (!state.split) add_value(state.contents, true);
  for (std::size_t i = 0; state.split && i < state.split->cases.size(); ++i) add_value(state.split->cases[i], false);
  ++states_;

  // A list without rows takes the type of those that have some, with room for none.
  may_be_blank_ = may_be_blank_ || state.may_be_blank;
  if (std::ranges::any_of(cases_, is_open) && std::erase_if(cases_, is_blank) > 0) may_be_blank_ = true;
  for (Case& each : cases_) {
    if (may_be_blank_) each = {{each.type.dtype, each.type.shape.erased()}, each.weak, std::nullopt};
  }
}

void JoinedType::expect(const ir::NamedType& type, bool weak) {
  // That pass may have had another object at this address, and a number must never be split.
  if (std::ranges::any_of(cases_, &Case::weak)) add_case({type, weak, std::nullopt});
}

void JoinedType::add_value(const Contents& value, bool is_alone) {
  if (!ops::is_blank(value)) {
    mixes_devices_ = mixes_devices_ || clash(placement_, placement_of(value));
    placement_ = meet(placement_, placement_of(value));
  }
  ir::NamedType type = ops::named_type(value);
  look_for_growth(value);
  if (is_alone && !value.weak) require_agreement(type);
  for (ir::Dim& dimension : type.shape) {
    const ir::Value* size = dimension.name();
    // A bound holds only on the path that has checked it.
    if (size != nullptr) dimension = ir::Dim::named(dimension.name());
    if (size != nullptr && size->id >= scope_->start.value && !trace_->sizes.is_of_input(size)) dimension = ir::kOpen;
  }
  add_case({type, value.weak, scope_->is_older(value) ? std::optional(value) : std::nullopt});
}

void JoinedType::require_agreement(const ir::NamedType& ordinary) {
  if (!ordinary_) {
    // A loop's later states are those of successive passes, which the next pass joins.
    if (scope_->kind != Scope::Kind::loop || states_ == 0) ordinary_ = ordinary;
    return;
  }
  const bool dtypes_fit = ordinary_->dtype == ordinary.dtype || scope_->splits != Scope::Splitting::weak;
  const bool shapes_fit = can_share(ordinary_->shape, ordinary.shape) || scope_->splits >= Scope::Splitting::any;
  if (!dtypes_fit || !shapes_fit) conflict_ = {*ordinary_, ordinary};
  if (ir::is_open(ordinary.shape)) ordinary_->shape = ordinary.shape;
}

void JoinedType::add_case(Case added) {
  if (conflict_) return;
  const auto known = std::ranges::find_if(cases_, [&](const Case& each) { return can_share(each, added); });
  if (known != cases_.end()) {
    for (std::size_t axis = 0; axis < added.type.shape.size(); ++axis) {
      if (known->type.shape[axis] != added.type.shape[axis]) known->type.shape[axis] = ir::kOpen;
    }
    if (!added.fixed || (known->fixed && !same(*known->fixed, *added.fixed))) known->fixed.reset();
    // An open size now covers a case that had to be kept apart.
    const auto other = std::find_if(known + 1, cases_.end(), [&](const Case& each) { return can_share(each, *known); });
    if (other != cases_.end()) conflict_ = {known->type, other->type};
    return;
  }
  // A tensor that grows on every trip would never settle.
  const auto has_axes = [](const Case& each) { return !each.type.shape.empty() && !is_blank(each); };
  const auto has_its_shape = [&](const Case& each) { return can_share(each.type.shape, added.type.shape); };
  const bool grows = scope_->kind == Scope::Kind::loop && states_ > 0 && has_axes(added) &&
                     std::ranges::any_of(cases_, has_axes) && std::ranges::none_of(cases_, has_its_shape);
  if (grows || cases_.size() == kMaxCases) conflict_ = {cases_.back().type, added.type};
  const auto position = std::ranges::upper_bound(cases_, width_of(added), {}, width_of);
  cases_.insert(position, std::move(added));
}

std::size_t JoinedType::position_of(const Contents& value) const {
  const Case own{ops::named_type(value), value.weak, std::nullopt};
  const auto found = std::ranges::find_if(cases_, [&](const Case& each) { return can_share(each, own); });
  return std::min(static_cast<std::size_t>(found - cases_.begin()), cases_.size() - 1);  // A blank has no case.
}

bool JoinedType::is_widened() const {
  const ir::Dims& widest = cases_.back().type.shape;
  const auto broadcasts = [&](const Case& each) { return each.type.shape.empty() || each.type.shape == widest; };
  return cases_.size() > 1 && std::ranges::count(widest, ir::Dim(ir::kOpen)) == 0 &&
         std::ranges::all_of(cases_, broadcasts);
}

bool JoinedType::is_passed(const Case& each) const {
  if (cases_.size() == 1) return true;
  if (is_widened() && each.type == cases_.back().type) return &each == &cases_.back();
  return !each.fixed;
}

detail::Traits JoinedType::traits_of(const Case& each) const {
  if (!detail::devices_in_use()) return {each.weak};
  ir::Value value{.type = {each.type.dtype, each.type.shape.erased()}};
  return {each.weak, detail::settled_placement({.array = {}, .staged = &value, .placement = placement_})};
}

bool JoinedType::is_like(const JoinedType& other) const {
  const auto agree = [&](const Case& a, const Case& b) {
    return a.type == b.type && traits_of(a) == other.traits_of(b) &&
           (cases_.size() == 1 || a.fixed.has_value() == b.fixed.has_value());
  };
  return may_be_blank_ == other.may_be_blank_ && std::ranges::equal(cases_, other.cases_, agree);
}

void JoinedType::pass(ir::Region& region, const State& state, std::vector<ir::Value*>& operands) const {
  if (cases_.empty()) throw InternalError("a join of no values has no type");
  const InRegion here(*trace_, region);
  const Split own = state.has_value() ? state.cases() : Split{};
  std::vector<const Contents*> values(cases_.size());
  bool keeps_tag = own.cases.size() > 1;
  for (std::size_t i = 0; i < own.cases.size(); ++i) {
    const std::size_t position = position_of(own.cases[i]);
    keeps_tag = keeps_tag && position == i;
    if (!ops::is_blank(own.cases[i]) || !is_open(cases_[position])) values[position] = &own.cases[i];
  }
  if (cases_.size() > 1) {
    Contents tag = keeps_tag ? own.tag : ops::constant(own.cases.empty() ? 0 : position_of(own.widest()), i32);
    for (std::size_t i = 0; !keeps_tag && i + 1 < own.cases.size(); ++i) {
      tag = ops::select(ops::has_case(own, i), ops::constant(position_of(own.cases[i]), i32), tag);
    }
    operands.push_back(trace_->value_in(region, tag));
  }
  for (std::size_t i = 0; i < cases_.size(); ++i) {
    const ir::NamedType& type = cases_[i].type;
    if (!is_passed(cases_[i])) continue;
    if (is_widened() && i + 1 == cases_.size() && state.has_value()) {
      operands.push_back(trace_->value_in(region, ops::unified(own, type.dtype, type.shape)));
    } else {
      operands.push_back(
          trace_->value_in(region, values[i] != nullptr ? opened(*values[i], type.shape) : placeholder(type)));
    }
  }
}

State JoinedType::receive(ir::Region& region, staging::Callback<ir::Value*, const ir::Type&> make,
                          Origin origin) const {
  Split split{.tag = {{}, cases_.size() > 1 ? make({i32, {}}) : nullptr}, .cases = {}, .is_widened = is_widened()};
  for (const Case& each : cases_) {
    Contents& value = split.cases.emplace_back(each.fixed.value_or(Contents{}));
    if (!is_passed(each)) continue;
    value = with_traits({{}, make({each.type.dtype, each.type.shape.erased()})}, traits_of(each));
    ir::name_dimensions(*trace_->graph, region.nodes, *value.staged, each.type.shape, scope_->location);
    // If the host needs such a size, unrolling may tell it.
    if (origin.kind != Origin::Kind::loop || !trace_->specialisations.has_open_inner_sizes()) continue;
    for (std::size_t axis = 0; axis < each.type.shape.size(); ++axis) {
      if (each.type.shape[axis] == ir::kOpen) trace_->sizes.note_origin(ops::shape(value)[axis].name(), origin);
    }
  }
  for (std::size_t i = 0; i + 1 < cases_.size(); ++i) {
    if (!is_passed(cases_[i]) && !cases_[i].fixed) split.cases[i] = ops::with_weakness(split.widest(), true);
  }
  State state = cases_.size() == 1 ? State::of(split.widest(), origin)
                                   : State::of(std::make_shared<const Split>(std::move(split)), origin);
  state.may_be_blank = may_be_blank_;
  return state;
}

std::shared_ptr<const Poison> JoinedType::poison(const Cell& cell, Origin control) const {
  const Scope& scope = *scope_;
  const bool is_loop = scope.kind == Scope::Kind::loop;
  const std::optional carried_by = is_loop ? std::optional(scope.control.loop) : std::nullopt;
  if (poison_ && !conflict_ && !mixes_devices_) {
    if (!is_loop || poison_->carried_by) return poison_;
    return std::make_shared<Poison>(Poison{poison_->message, poison_->control, carried_by, poison_->subject});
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
  return std::make_shared<Poison>(Poison{trace_->calls.located(scope.location, describe(cell.name) + problem), control,
                                         carried_by,
                                         concatenate(scope.location.file, ':', scope.location.line, ' ', cell.name)});
}

}  // namespace graph::trace
