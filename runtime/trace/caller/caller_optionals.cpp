// The optionals of the caller's that a trace engages or empties.
#include <algorithm>
#include <utility>

#include "trace/caller/caller_memory.h"
#include "trace/trace.h"

namespace graph::trace {

void CallerMemory::add_flag(const staging::Optional& optional) {
  if (trace_.memory.find(optional.flag()) || !add_leaf({optional.flag(), staging::number_type<bool>()})) return;
  Cell& flag = *trace_.memory.find(optional.flag());
  // A read of its structure has found what it starts as, so it is no input of the graph.
  flag.input = State::of({Array::scalar(optional.is_engaged)});
  optionals_.push_back({{leaves_.back().at, optional.type, leaves_.size() - 1}, optional.address});
}

void CallerMemory::engage(const staging::Optional& empty, void* value, Copy prototype, std::size_t position) {
  add_flag(empty);
  OptionalRecord& record = optionals_.back();
  record.step.prototype = std::move(prototype);
  record.step.position = position;
  record.has_value = trace_.signature.optionals.hold(empty, value);
}

bool CallerMemory::is_in_engaged_value(const staging::Object& object) const {
  return std::ranges::any_of(optionals_, [&](const OptionalRecord& each) {
    const std::size_t offset = number_of(object.address) - number_of(each.address), size = each.step.type->flag_offset;
    return each.step.prototype && offset < size && offset + object.size <= size;
  });
}

std::vector<Footprint::Step> CallerMemory::hold_optionals() {
  std::vector<Footprint::Step> steps;
  for (OptionalRecord& each : optionals_) {
    if (each.has_value == nullptr && !write_flag(each.step.leaf)) continue;
    if (each.has_value == nullptr)
      each.has_value = trace_.signature.optionals.hold({each.address, each.step.type, true}, nullptr);
    trace_.signature.bound_leaves[each.step.leaf].address = each.has_value;
    steps.emplace_back(std::move(each.step));
  }
  return steps;
}

bool CallerMemory::changes_optionals() const {
  return std::ranges::any_of(optionals_,
                             [&](const OptionalRecord& each) { return write_flag(each.step.leaf) != nullptr; });
}

}  // namespace graph::trace
