#include "trace/objects/layout.h"

#include <algorithm>

#include "trace/arrays/links.h"
#include "trace/arrays/sequences.h"
#include "trace/arrays/texts.h"
#include "trace/trace.h"

namespace graph::trace {

Layout::Layout(const staging::Object& object) {
  if (detail::recorder == nullptr) {
    object.walk(*this);
    return;
  }
  Trace& trace = Trace::current();
  if (const std::optional<staging::Sequence> text = whole_text(trace, object)) {
    are_whole.push_back(true);
    wholes.push_back({*text, 0});
    nodes.push_back(text->container);
    return;
  }
  read_links(trace, object);
  object.walk(*this);
  const bool has_buffers = trace.arrays.buffers.are_in_use();
  if (!trace.caller.read(object, has_buffers ? Depth::around_vectors : Depth::whole)) return;
  for (const staging::Sequence& vector : listed_vectors_) {
    // A table's rows follow it.
    const Depth depth = vector.kind == staging::Sequence::Kind::table ? Depth::shallow : Depth::whole;
    if (has_buffers) trace.caller.read({vector.container, 1, vector.own_walk ? vector.own_walk : vector.walk}, depth);
  }
  for (const Optional& optional : optionals) {
    if (optional.is_engaged) trace.caller.add_flag(optional);
  }
  for (const Leaf& leaf : leaves) {
    if (!leaf.number || !trace.arrays.indirect(leaf.address)) trace.states.cell_at(leaf);
  }
}

bool Layout::is_flag(const void* number) const {
  return std::ranges::any_of(optionals, [&](const Optional& each) { return each.flag() == number; });
}

void Layout::leave_optional(const staging::Optional& optional) {
  number(optional.flag(), staging::number_type<bool>());
  Optional& entered = *std::ranges::find(optionals.rbegin(), optionals.rend(), optional.flag(), &Optional::flag);
  entered.leaf_count = leaves.size() - entered.first_leaf;
}

bool Layout::sequence(const staging::Sequence& sequence) {
  if (detail::recorder == nullptr) return true;
  Arrays& arrays = Trace::current().arrays;
  take_row_whole(Trace::current(), sequence);
  const bool is_part = number_of(sequence.first) - number_of(listed_.data()) < listed_.size();
  are_whole.push_back(!is_part && arrays.buffers.is_taken_whole(sequence));
  if (are_whole.back()) {
    wholes.push_back({sequence, numbers.size()});
    nodes.push_back(sequence.container);
    return false;
  }
  if (sequence.assign != nullptr) listed_vectors_.push_back(sequence);
  const Packing* packing = arrays.packing_of(sequence.element);
  if (!is_part && packing != nullptr && packing->uniform)
    listed_ = {static_cast<const char*>(sequence.first), sequence.count * sequence.element.size};
  return true;
}

bool Layout::scattered(const staging::Sequence& sequence) {
  if (detail::recorder == nullptr) return true;
  Trace& trace = Trace::current();
  require_real_row(trace, sequence.container);
  require_real_bits(trace, sequence);
  are_whole.push_back(trace.arrays.buffers.is_taken_whole(sequence));
  if (!are_whole.back()) {
    listed_vectors_.push_back(sequence);
    return true;
  }
  wholes.push_back({sequence, numbers.size()});
  nodes.push_back(sequence.container);
  return false;
}

}  // namespace graph::trace
