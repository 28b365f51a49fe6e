#include "trace/objects/number_states.h"

#include <algorithm>
#include <utility>

#include "trace/arrays/texts.h"
#include "trace/objects/objects.h"

namespace graph::trace {
namespace {

void untrack_numbers(Trace& trace, LocalRecord& owner, const Layout& layout) {
  for (const Leaf& number : layout.numbers) trace.memory.destroy(number.address);
  std::erase_if(owner.cells, [&](const void* address) { return !trace.memory.find(address); });
}

}  // namespace

void untrack(Trace& trace, LocalRecord& owner, const Layout& layout) {
  for (const Layout::Whole& whole : layout.wholes) trace.arrays.buffers.discard(whole);
  untrack_numbers(trace, owner, layout);
}

void NumberStates::copy_from(Trace& trace, const staging::Object& source) {
  const Layout layout(source);
  trace.moves.require_containers(layout.nodes);
  for (const Layout::Whole& whole : layout.wholes) {
    wholes_.push_back({numbers.size() + whole.numbers_before, trace.arrays.buffers.value_of(whole)});
  }
  for (const Leaf& number : layout.numbers) {
    const bool is_tracked = trace.memory.find(number.address) || trace.arrays.indirect(number.address);
    numbers.push_back(is_tracked ? std::optional(trace.states.at(number)) : std::nullopt);
  }
}

void NumberStates::take_from(Trace& trace, LocalRecord& owner, const staging::Object& source, const Layout& layout) {
  Buffers& buffers = trace.arrays.buffers;
  for (const Layout::Whole& whole : layout.wholes) {
    const bool stays = whole.assign == nullptr && number_of(whole.first) - number_of(source.address) < source.size;
    wholes_.push_back({numbers.size() + whole.numbers_before, stays ? buffers.value_of(whole) : buffers.take(whole)});
  }
  for (const Leaf& number : layout.numbers) {
    const CellPtr cell = trace.memory.find(number.address);
    numbers.push_back(cell ? std::optional(cell->state) : std::nullopt);
  }
  untrack_numbers(trace, owner, layout);
}

void NumberStates::give_to(Trace& trace, LocalRecord& owner, const staging::Object& target) {
  const bool has_state = std::ranges::any_of(numbers, [](const auto& state) { return state.has_value(); });
  if (!has_state && wholes_.empty() && !trace.arrays.has_stand_ins() && !trace.fallbacks.keeps_changing()) return;
  const Layout layout(target);
  trace.arrays.detach(layout);

  std::size_t taken = 0;
  auto given = wholes_.begin();
  const auto is_at_whole = [&] { return given != wholes_.end() && given->numbers_before == taken; };
  const auto next_number = [&]() -> std::optional<State> {
    // A buffer is a part of an array that is none.
    if (is_at_whole()) trace.fallbacks.give_up(given->value.site);
    return taken < numbers.size() ? std::move(numbers[taken++]) : std::nullopt;
  };
  const auto give_whole = [&](const Layout::Whole& whole) {
    Buffers& buffers = trace.arrays.buffers;
    if (is_at_whole() && given->value.site == buffers.site_of(whole)) return buffers.initialise(whole, given++->value);
    if (whole.kind != staging::Sequence::Kind::array) {
      // A string has been given the host's text.
      if (whole.count > 0 && whole.kind != staging::Sequence::Kind::text)
        trace.fallbacks.give_up(buffers.site_of(whole));
      return;
    }
    // Its elements were listed one by one.
    const NumberType type = *trace.arrays.packing_of(whole.element)->uniform;
    for (std::size_t offset = 0; offset < whole.count * whole.element.size; offset += type.bytes) {
      if (std::optional<State> state = next_number())
        trace.states.set({static_cast<const char*>(whole.first) + offset, type}, std::move(*state));
    }
  };
  auto whole = layout.wholes.begin();
  for (std::size_t i = 0; i <= layout.numbers.size(); ++i) {
    for (; whole != layout.wholes.end() && whole->numbers_before == i; ++whole) give_whole(*whole);
    if (i == layout.numbers.size()) break;
    if (std::optional<State> state = next_number()) track(trace, owner, layout.numbers[i], std::move(*state));
  }
  // A string has become a part of another object, which keeps its text on the host.
  const std::uint64_t texts = trace.arrays.buffers.site_of(any_text());
  if (std::any_of(given, wholes_.end(), [&](const auto& each) { return each.value.site == texts; }))
    trace.fallbacks.give_up(texts);
}

}  // namespace graph::trace
