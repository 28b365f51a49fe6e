#include "trace/control/referents.h"

#include <algorithm>
#include <utility>

#include "trace/control/recursion.h"
#include "trace/hash.h"
#include "trace/numbers.h"
#include "trace/objects/layout.h"
#include "trace/objects/objects.h"

namespace graph::staging {
namespace {

using trace::CellPtr;
using trace::Trace;
using Which = Number<unsigned>;

CellPtr new_cell(Trace& trace, const Scalar& value) {
  return trace.memory.create(&trace.stand_ins.numbers.emplace_back(), value.type, trace::state_of(value),
                             trace.memory.tick());
}

Scalar value_in(const CellPtr& cell) { return trace::scalar_of(cell->state, cell->number.value()); }

Which first_of(std::size_t position) { return static_cast<unsigned>(position + 1); }

/// Whether a run that goes on may write the caller's memory there, other than through a cell.
bool writes_memory(const Trace& trace, const ir::Node& node) {
  if (node.op == ir::Op::host_call) return !trace.boundary.host_calls[node.effect.host_call].makes_exception;
  const auto has_write = [&](const ir::Region& region) {
    return std::ranges::any_of(region.nodes, [&](const ir::Node* each) { return writes_memory(trace, *each); });
  };
  return node.op == ir::Op::write_memory || std::ranges::any_of(node.regions, has_write);
}

}  // namespace

bool Referents::Record::may_take(std::size_t position, std::size_t other) const {
  return trace.specialisations.fallbacks.recursions.contains(trace::mix(trace::mix(loop, position), other));
}

void Referents::Record::learn(std::size_t position, std::size_t other) {
  has_learnt |= trace.specialisations.fallbacks.recursions.insert(trace::mix(trace::mix(loop, position), other)).second;
}

std::optional<std::size_t> Referents::Record::holder_of(const void* number, std::size_t position) const {
  if (parameters[position].given == number) return position;
  const auto found = std::ranges::find_if(parameters, [&](const Parameter& each) {
    return each.given == number && each.number == parameters[position].number;
  });
  return found != parameters.end() ? std::optional<std::size_t>(found - parameters.begin()) : std::nullopt;
}

bool Referents::Record::writes_original(const ir::Node& node, std::span<const trace::Change> carried) const {
  const auto is_carried = [&](const CellPtr& cell) {
    return cell && std::ranges::count(carried, cell, &trace::Change::cell) > 0;
  };
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Object& first = parameters[i].first;
    if (parameters[i].number || !may_take(i, i)) continue;
    const bool is_local = trace::find_owner(trace, first.address) != nullptr;
    if (!is_local && writes_memory(trace, node)) return true;
    // Any cell may be behind a stand-in.
    const auto is_older = [&](const trace::Change& each) { return each.cell->birth < began; };
    if (trace.arrays.indirect(first.address) && std::ranges::any_of(carried, is_older)) return true;
    const trace::Layout layout(first);
    for (const trace::Leaf& leaf : layout.leaves) {
      if (is_carried(trace.memory.find(leaf.address))) return true;
    }
    for (const trace::Layout::Whole& whole : layout.wholes) {
      const auto cells = is_local ? trace.arrays.buffers.cells_of(whole) : nullptr;
      if (cells &&
          (is_carried(cells->data) || is_carried(cells->size) || std::ranges::any_of(cells->counts, is_carried)))
        return true;
    }
  }
  return false;
}

bool Referents::Record::is_copy(const void* address) const {
  return std::ranges::any_of(parameters, [&](const Parameter& each) {
    const bool is_inside = trace::number_of(address) - trace::number_of(each.given) < each.first.size;
    return !each.number && each.given != each.first.address && is_inside;
  });
}

Referents::Referents(std::uintptr_t twin)
    : record_(new Record{Trace::current(), trace::loop_of_recursion(twin), Trace::current().memory.tick()}) {}

Referents::~Referents() { delete record_; }

std::size_t Referents::add(const Referent& outermost) {
  const std::size_t position = record_->parameters.size();
  Record::Parameter& parameter = record_->parameters.emplace_back(Record::Parameter{outermost});
  parameter.given = outermost.first.address;
  if (outermost.number && is_rebound(position)) {
    parameter.which = new_cell(record_->trace, first_of(position).scalar());
    parameter.copy = new_cell(record_->trace, {*outermost.number});
  }
  return position;
}

bool Referents::is_rebound(std::size_t position) const { return record_->may_take(position, position); }

const void* Referents::enter_number(std::size_t position) {
  Record::Parameter& parameter = record_->parameters[position];
  if (!parameter.which) return parameter.given;
  parameter.own_which = value_in(parameter.which);
  parameter.own_copy = new_cell(record_->trace, value_in(parameter.copy));
  std::vector<const void*> candidates{parameter.own_copy->address};
  Which chosen = 0;
  for (std::size_t other = 0; other < record_->parameters.size(); ++other) {
    if (!record_->may_take(position, other)) continue;
    chosen = branchless(Which(parameter.own_which) == first_of(other), Which(candidates.size()), chosen);
    candidates.push_back(record_->parameters[other].first.address);
  }
  return parameter.given = either_number(chosen.scalar(), candidates, parameter.number.value());
}

void Referents::enter_copy(std::size_t position, const void* copy) { record_->parameters[position].given = copy; }

void Referents::leave() {
  for (const Record::Parameter& each : record_->parameters) {
    if (each.copy && !each.is_const) record_->trace.states.write(each.copy, each.own_copy->state);
  }
}

bool Referents::stays_in_array(std::size_t position, const void* argument, ArrayElement element) const {
  Trace& trace = record_->trace;
  const void* first = record_->parameters[position].first.address;
  if (is_rebound(position)) return false;
  if (first == nullptr || argument == nullptr || trace.arrays.find_stand_in(argument)) return true;
  const std::optional<std::size_t> holder = record_->holder_of(argument, position);
  if (!holder) {
    const trace::LocalRecord* owner = trace::find_owner(trace, argument);
    return owner == nullptr || owner->held.object.size != element.size || !trace::is_of_this_call(trace, argument);
  }
  const auto start_of = [&](const void* pointer) {
    return trace.arrays.position_of(pointer, *trace.arrays.packing_of(element)).storage->start;
  };
  return !is_rebound(*holder) && start_of(argument) == start_of(first);
}

bool Referents::pass(std::size_t position, const void* argument) {
  Trace& trace = record_->trace;
  Record::Parameter& parameter = record_->parameters[position];
  parameter.source = nullptr;
  if (argument == parameter.given && !is_rebound(position)) return true;
  if (argument == nullptr) return false;
  record_->learn(position, position);
  const std::optional<std::size_t> holder = parameter.number ? record_->holder_of(argument, position) : std::nullopt;
  if (!holder) {
    if (!trace::is_of_this_call(trace, argument)) return false;
    parameter.source = argument;
  } else {
    record_->learn(position, *holder);
    for (std::size_t other = 0; other < record_->parameters.size(); ++other) {
      if (record_->may_take(*holder, other)) record_->learn(position, other);
    }
    if (const CellPtr& copy = record_->parameters[*holder].own_copy) parameter.source = copy->address;
  }
  if (!parameter.which) return true;
  const bool is_chosen = holder && record_->parameters[*holder].own_copy;
  const Which which = is_chosen ? Which(record_->parameters[*holder].own_which) : holder ? first_of(*holder) : Which(0);
  trace.states.write(parameter.which, trace::state_of(which.scalar()));
  if (parameter.source != nullptr)
    trace.states.write(parameter.copy, trace::state_of(load(parameter.source, parameter.number.value())));
  return true;
}

bool Referents::are_apart() const {
  if (record_->has_learnt) throw trace::Restart{};
  Trace& trace = record_->trace;
  for (const Record::Parameter& written : record_->parameters) {
    if (written.is_const || written.source == nullptr) continue;
    for (const Record::Parameter& other : record_->parameters) {
      if (&other == &written || other.source == nullptr) continue;
      if (other.number ? other.source == written.source
                       : trace::find_owner(trace, other.source) == trace::find_owner(trace, written.source))
        return false;
    }
  }
  return true;
}

void Referents::take_back() {
  for (const Record::Parameter& each : record_->parameters) {
    if (each.copy && !each.is_const && each.source != nullptr)
      store(const_cast<void*>(each.source), value_in(each.copy));
  }
}

}  // namespace graph::staging
