#include "trace/caller/caller_memory.h"
#include "trace/caller/readable.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/raise.h"
#include "graph/staging/caller.hpp"
#include "trace/arrays/links.h"
#include "trace/arrays/sequences.h"
#include "trace/control/recursion.h"
#include "trace/hash.h"
#include "trace/objects/layout.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

using Kind = FoundExtent::Kind;

std::uintptr_t number_of(staging::Walk walk) { return reinterpret_cast<std::uintptr_t>(walk); }

bool is_owned(const FoundExtent& extent) { return extent.kind == Kind::owned || extent.kind == Kind::owned_text; }

Extent extent_of(const staging::Object& object, Kind kind, const Subject& subject, std::uint64_t path) {
  return {{object.address, object.size, kind, object.walk_at, object.size}, {}, subject, path};
}

}  // namespace

/// What one read of a structure finds.
struct CallerMemory::Recording {
  void word(std::uint64_t value) { key.push_back(value); }
  void extent(const FoundExtent& found) { extents.push_back({found, {}, subject}); }
  void field(const char* name) { subject.field = name; }
  static bool goes_on() { return true; }
  void list(const TensorList& found) {
    lists.push_back(&found);
    if (detail::ListAccess::mixed(found).empty()) return;
    detail::raise("a list in '", subject.root, "' has been given tensors that differ in dtype or in their number ",
                  "of axes, which a graph function cannot take; use a std::vector<Tensor> for those");
  }

  Subject subject;
  std::vector<std::uint64_t> key{};
  std::vector<Extent> extents{};
  std::vector<const TensorList*> lists{};
};

void CallerMemory::add_argument(const staging::Root& root) {
  add_extent(extent_of(root.object, Kind::root, {root.name}, producers_.size()), StepOrder::kNone, false);
}

void CallerMemory::add_global(const staging::Root& root, bool is_constant) {
  if (!globals_.emplace(root.object.address, number_of(root.object.walk_at), root.object.size).second) return;
  Extent extent = extent_of(root.object, Kind::root, {root.name}, trace::number_of(root.object.address));
  extent.is_constant = is_constant;
  add_extent(extent, StepOrder::kNone, true);
  if (!is_constant) trace_.boundary.globals.push_back(root);
}

void CallerMemory::add_derived(const staging::Object& object) {
  const std::vector<Extent*> parts = live_extents(object.address, object.size);
  if (parts.empty()) return;
  for (const Extent* part : parts) tie(*parts.front(), *part);
  if (std::ranges::any_of(parts, [&](const Extent* each) { return each->contains(object.address, object.size); }))
    return;
  Extent whole = extent_of(object, Kind::shared, parts.front()->subject, mix(parts.front()->path, object.size));
  whole.origin = parts.front()->anchor(object.address);
  whole.is_constant = parts.front()->is_constant;
  map_.add(whole);
}

void CallerMemory::note_declaration(const staging::OnceFlag& once) {
  if (!trace_.boundary.host_calls.empty()) declared_after_host_call_.push_back(&once);
}

Signature::Filled CallerMemory::create(const char* name, void* holder, const staging::Copyable& value,
                                       const staging::Filling& filling, staging::OnceFlag* once) {
  const bool follows_host_call = std::ranges::count(declared_after_host_call_, once) > 0;
  auto claim = once != nullptr ? OnceClaim::try_take(*once, follows_host_call) : std::nullopt;
  if (once != nullptr && !claim) throw ClaimedElsewhere{*once, trace_.located(describe(name) + kClaimedBeforeHostCall)};
  const Anchor at = anchor(holder).value();
  std::erase_if(reads_, [&](const auto& read) {
    const bool saw_it_empty =
        std::get<const void*>(read.first) == holder || std::get<Depth>(read.first) != Depth::shallow;
    if (saw_it_empty && read.second != StepOrder::kNone) order_.never_recheck(read.second);
    return saw_it_empty;
  });
  const StepOrder::Id step = order_.add(
      Footprint::Creation{at, filling, Copy(value), producers_.size(), once, follows_host_call}, producer(at));
  const Signature::Filled filled = trace_.signature.fill(holder, filling, value.object.address, std::move(claim));
  const std::uint64_t path = mix(at.extent, static_cast<std::uint64_t>(at.offset));
  add_extent(extent_of(filled.made, Kind::shared, {name}, path), step, false);
  add_extent(extent_of(staging::Object::of(*filled.is_confirmed), Kind::shared, {name}, ~path), step, false);
  return filled;
}

void CallerMemory::add_extent(Extent extent, StepOrder::Id producer, bool is_fixed) {
  extent.origin = {producers_.size()};
  producers_.push_back(producer);
  footprint_.extents.push_back(is_fixed ? extent.start : nullptr);
  footprint_.extent_subjects.push_back(extent.subject);
  trace_.signature.extents.push_back(extent.start);
  if (extent.kind == Kind::owned_text && !extent.is_constant) {
    require_unwritten(extent.start, extent.size);
    texts_.push_back({extent.origin, extent.size, false});
  }
  if (extent.size > 0) enter(extent);
}

void CallerMemory::enter(const Extent& extent) {
  const std::vector<Extent*> others = map_.overlapping(extent.start, extent.size);
  const auto same = std::ranges::find_if(others, [&](const Extent* other) {
    return other->start == extent.start && other->size == extent.size && other->is_text() == extent.is_text();
  });
  if (same != others.end()) {
    if (may_be_confused(**same, extent)) tie(**same, extent);
    // A view stays untied until its address is asked for.
    if (extent.kind != Kind::viewed_text && (*same)->kind != Kind::viewed_text) return;
  }
  for (const Extent* other : others) {
    if (may_be_confused(*other, extent)) tie(*other, extent);
  }
  map_.add(extent);
}

bool CallerMemory::may_be_confused(const Extent& a, const Extent& b) const {
  // Owned memory overlaps only if its owners do, and text is in the key whichever way leads to it.
  if ((is_owned(a) && is_owned(b)) || (a.is_text() && b.is_text())) return false;
  const Extent& outer = a.size > b.size ? a : b;
  const Extent& inner = a.size > b.size ? b : a;
  // A short string has its text inside.
  if (inner.kind == Kind::owned_text && outer.size >= sizeof(std::string)) return false;
  return outer.kind != Kind::root || outer.size == inner.size || Location(outer, inner.start, inner.size).is_listed;
}

void CallerMemory::tie(const Extent& a, const Extent& b) {
  const Anchor one = b.origin, other = a.anchor(b.start);
  if (one.extent == other.extent || !ties_.emplace(one, other).second) return;
  order_.add_after(producer(one), producer(other), Footprint::Alias{one, other});
}

std::vector<Extent*> CallerMemory::live_extents(const void* address, std::size_t size) {
  if (locals_.is_on_stack(address)) return {};
  std::vector<Extent*> found = map_.overlapping(address, size);
  std::erase_if(found, [&](Extent* each) {
    if (each->kind == Kind::target && !std::exchange(each->is_checked, true)) each->is_stale = locals_.contain(address);
    return each->is_stale;
  });
  return found;
}

std::optional<Extent> CallerMemory::find(const void* address, std::size_t size) {
  const Extent* smallest = nullptr;
  for (const Extent* each : live_extents(address, size)) {
    if (each->contains(address, size) && (smallest == nullptr || each->size < smallest->size)) smallest = each;
  }
  return smallest != nullptr ? std::optional(*smallest) : std::nullopt;
}

bool CallerMemory::has(const void* address) {
  const std::optional<Extent> placement = find(address, 1);
  return placement && !placement->is_constant;
}

bool CallerMemory::read(const staging::Object& object, Depth depth) {
  const std::optional<Extent> placement = find(object.address, object.size);
  if (!placement) return false;
  if (is_in_engaged_value(object)) return true;
  const std::tuple what(object.address, number_of(object.walk_at), depth);
  if (!reads_.contains(what)) record(object, depth, *placement);
  order_.use(reads_.at(what));
  order_.need_until(reads_.at(what), trace_.memory.tick());
  return true;
}

void CallerMemory::record(const staging::Object& object, Depth depth, const Extent& placement) {
  const Subject subject = Location(placement, object.address, object.size).subject;
  follow(object.address);
  Recording found{subject};
  StructureReader reader(found, depth, trace_.signature.optionals.found_empty());
  object.walk(reader);
  for (const TensorList* list : found.lists) {
    using Parts = detail::ListAccess;
    for (const Tensor* part : {&Parts::rows(*list), &Parts::extents(*list), &Parts::size(*list)}) lists_[part] = list;
  }
  const auto is_settled = [](const Extent& each) { return is_owned(each) || is_read_only(each.start); };
  const bool is_fixed = placement.is_constant && std::ranges::all_of(found.extents, is_settled);
  const Anchor at = placement.anchor(object.address);
  // The value of an optional or a variant lies in the object itself, so no pointer is followed to find it.
  const auto is_owned_elsewhere = [&](const Extent& each) {
    const bool is_inside = trace::number_of(each.start) - trace::number_of(object.address) < object.size;
    return is_owned(each) && (each.is_text() || !is_inside);
  };
  if (!is_fixed && std::ranges::any_of(found.extents, is_owned_elsewhere)) trace_.fallbacks.require_reached();
  StepOrder::Id step = StepOrder::kNone;
  if (!is_fixed && (!found.key.empty() || !found.extents.empty())) {
    step = order_.add(Footprint::StructureRead{at, object.walk_at, depth, std::move(found.key), producers_.size(),
                                               found.extents.size(), 0, subject},
                      producer(at));
  }
  reads_[{object.address, number_of(object.walk_at), depth}] = step;
  std::uint64_t path = mix(mix(placement.path, static_cast<std::uint64_t>(at.offset)), number_of(object.walk_at));
  for (Extent& extent : found.extents) {
    extent.path = path = mix(path, 1);
    extent.is_constant = is_fixed || (placement.is_constant && is_owned(extent));
    add_extent(extent, step, is_fixed);
  }
}

void CallerMemory::read_view(const staging::TextView& view) {
  if (view.data != nullptr)
    read_text(view.data, view.size == staging::TextView::kToNul ? readable_text(view.data) : view.size);
}

void CallerMemory::read_text(const char* text, std::size_t size) {
  std::vector<Extent> views;
  for (const Extent* each : map_.overlapping(text, std::min<std::size_t>(size, 1))) {
    if (each->kind == Kind::viewed_text && !each->is_constant) views.push_back(*each);
  }
  for (Extent& view : views) {
    const auto* start = static_cast<const char*>(view.start);
    const auto needed = static_cast<std::size_t>(text - start) + size;
    auto& [known, step, last_read] = text_reads_[view.origin.extent];
    if (needed > known) {
      trace_.fallbacks.require_reached();
      if (!is_readable(start + needed - 1)) detail::raise("this reads text past the end of the caller's memory");
      require_unwritten(start, needed);
      known = needed;
      step = order_.add(Footprint::TextRead{view.origin, {start, needed}, 0, !is_next_readable(start + needed)},
                        producer(view.origin));
      texts_.push_back({view.origin, needed, false});
      if (std::exchange(view.size, needed) < needed) enter(view);
    }
    order_.use(step);
    order_.need_until(step, last_read = trace_.memory.tick());
  }
}

void CallerMemory::need_always(const void* address, const Anchor& at) {
  // A word is a copy, which outlasts what it was read from.
  if (!words_.contains(address)) order_.need_until(producer(at), Footprint::kAlways);
}

std::optional<Anchor> CallerMemory::anchor(const void* address) {
  const std::vector<Extent*> placements = live_extents(address, 1);
  if (placements.empty()) return std::nullopt;
  for (const Extent* placement : placements) tie(*placements.front(), *placement);
  const Anchor at = placements.front()->anchor(address);
  need_always(address, at);
  return at;
}

Anchor CallerMemory::fixed(const void* address) {
  Extent extent{{address, 1, Kind::root}};
  extent.subject = {"a constant"};
  extent.is_constant = true;
  add_extent(extent, StepOrder::kNone, true);
  return {producers_.size() - 1};
}

void CallerMemory::compare(const void* a, const void* b) {
  if (a == nullptr || b == nullptr || (!has(a) && !has(b))) return;
  const auto [known, is_new] = comparisons_.try_emplace({a, b}, StepOrder::kNone);
  if (!is_new) return order_.use(known->second);
  // One of them may be a literal's, which no twin announces.
  for (const void* address : {a, b}) {
    if (is_read_only(address)) fixed(address);
  }
  const std::optional<Anchor> first = anchor(a), second = anchor(b);
  if (a == b || !first || !second || first->extent == second->extent) return;
  order_.use(producer(*second));
  known->second = order_.add(Footprint::Distinct{{*first, *second}}, producer(*first));
}

void CallerMemory::expose(const void* address) {
  if (exposed_.contains(address)) return;
  if (const std::optional<Anchor> at = anchor(address)) exposed_.emplace(address, *at);
}

Footprint CallerMemory::finish() {
  // An optional that is read through another name would be taken to stay as it was.
  moves_structure_ = moves_structure_ || changes_optionals();
  Footprint::Distinct containers;
  const void* last = nullptr;
  for (const auto& [what, step] : reads_) {
    const void* address = std::get<const void*>(what);
    if (!moves_structure_ || step == StepOrder::kNone || std::exchange(last, address) == address) continue;
    if (const std::optional<Anchor> at = anchor(address)) containers.addresses.push_back(*at);
  }
  for (const auto& [address, open] : open_vectors_) {
    const std::optional<Anchor> at = moves_structure_ ? anchor(address) : std::nullopt;
    if (at && std::ranges::count(containers.addresses, *at) == 0) containers.addresses.push_back(*at);
  }
  if (containers.addresses.size() > 1) last_steps_.emplace_back(std::move(containers));

  std::map<StepOrder::Id, Footprint::Bind> binds;
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    const Leaf& leaf = trace_.signature.leaves()[i];
    binds[producer(leaves_[i].at)].leaves.push_back({i, leaves_[i].at, leaf.number, leaf.is_of_list});
    need_always(leaf.address, leaves_[i].at);
  }
  for (auto& [step, bind] : binds) {
    order_.add_after(step, StepOrder::kNone, std::move(bind));
  }
  footprint_.steps = order_.finish();

  Footprint::Ascending exposed;
  for (const auto& [address, at] : exposed_) exposed.addresses.push_back(at);
  if (exposed.addresses.size() > 1) last_steps_.emplace_back(std::move(exposed));
  if (Footprint::Disjoint spans = disjoint_spans(); !spans.spans.empty()) last_steps_.emplace_back(std::move(spans));
  std::ranges::move(last_steps_, std::back_inserter(footprint_.steps));
  std::ranges::move(hold_optionals(), std::back_inserter(footprint_.steps));
  return std::move(footprint_);
}

}  // namespace graph::trace

namespace graph::staging {

using trace::Trace;

void reach(const Root& global) { Trace::current().caller.add_global(global, false); }

void reach_constant(const char* name, const void* address, std::size_t size) {
  Trace::current().caller.add_global({name, {address, size, nullptr}}, true);
}

void note_temporary(Object object) { Trace::current().caller.note_temporary(object); }

void reach_derived(Object object) { Trace::current().caller.add_derived(object); }

void read_structure(Object object) {
  Trace& trace = Trace::current();
  trace::require_real_container(trace, object);
  trace::read_links(trace, object);
  trace.caller.read(object, trace::Depth::shallow);
}

const void* outermost_argument(std::size_t position) {
  const Trace& trace = Trace::current();
  // The frame of a recursion that is a loop stands for the inner calls too.
  const bool is_outermost = trace.calls.activations.size() == 1 && trace.control.recursions.empty();
  return is_outermost ? trace.signature.extents[position] : nullptr;
}

void read_locale() { Trace::current().caller.require_last(trace::Footprint::SameLocale{}); }

void read_view(const TextView& view) { Trace::current().caller.read_view(view); }

void read_whole(Object object) {
  Trace& trace = Trace::current();
  trace.caller.follow(object.address);
  trace::read_links(trace, object);
  // A layout leaves out the sizes of the vectors that it takes whole.
  trace.arrays.buffers.are_in_use() ? void(trace::Layout(object))
                                    : void(trace.caller.read(object, trace::Depth::whole));
}

std::size_t read_text(const char* text, std::size_t size) {
  Trace::current().caller.read_text(text, size);
  return size;
}

void compare_addresses(const void* a, const void* b) {
  Trace& trace = Trace::current();
  // Any stand-in has an address of its own.
  for (const void* address : {a, b}) {
    trace::own_address(trace, address);
    trace::require_real_node(trace, address);
  }
  trace.caller.compare(a, b);
}

}  // namespace graph::staging
