#include "trace/arrays/links.h"

#include <cstring>
#include <utility>
#include <vector>

#include "trace/caller/idle_walker.h"
#include "trace/hash.h"
#include "trace/objects/layout.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

std::uint64_t site_of_nodes() { return Fallbacks::site_of(mix(~std::uint64_t{1}, 0)); }

bool is_node(const staging::ArrayElement& element) {
  struct Surveyor final : staging::Walker {
    void tensor(const Tensor& /*tensor*/) override { has_other_parts = true; }
    void variable(const Variable& /*variable*/) override { has_other_parts = true; }
    void number(const void* /*address*/, NumberType /*type*/) override {}
    void cursor(const staging::Cursor& cursor) override { is_link = cursor.element.walk == own; }
    bool pointer(const staging::Pointer& /*pointer*/) override {
      (std::exchange(is_link, false) ? has_link : has_other_parts) = true;
      return false;
    }
    bool sequence(const staging::Sequence& /*sequence*/) override { return expects_size = true; }
    void structure(const void* /*address*/, std::uint64_t /*value*/) override {
      if (!std::exchange(expects_size, false)) has_other_parts = true;
    }

    staging::Walk own = nullptr;
    bool is_link = false, expects_size = false, has_link = false, has_other_parts = false;
  } surveyor;
  if (element.walk == nullptr) return false;
  surveyor.own = element.walk;
  const std::vector<std::max_align_t> zeros(element.size / sizeof(std::max_align_t) + 1);
  element.walk(zeros.data(), surveyor);
  return surveyor.has_link && !surveyor.has_other_parts;
}

/// All nodes count as one array of bytes, which starts at the call's first object, so a pointer may move to any.
Position position_at(Trace& trace, const Integer& address) {
  const Position base{
      std::make_shared<const Storage>(Storage{.start = static_cast<const char*>(trace.signature.extents.front()),
                                              .bytes = 0,
                                              .packing = trace.arrays.packing_of(staging::array_element<std::byte>()),
                                              .backing = Storage::Backing::memory,
                                              .site = site_of_nodes(),
                                              .is_outside = true,
                                              .is_of_span = true})};
  Scalar offset = (address - trace.arrays.memory.address_of(base)).scalar();
  offset.origin = join(offset.origin, Fallbacks::origin_of(site_of_nodes(), false));
  return base.moved(Integer(offset), 1);
}

}  // namespace

bool is_in_node(const Trace& trace, const void* address) {
  const std::optional<Position> position = trace.arrays.find_stand_in(address);
  return position && position->storage->site == site_of_nodes();
}

std::optional<Position> position_of_node(Trace& trace, const void* pointer, const staging::ArrayElement& element) {
  if (is_in_node(trace, pointer)) return trace.arrays.find_stand_in(pointer)->fixed();
  const bool is_in_use = trace.fallbacks.keeps_changing() && trace.fallbacks.accesses_memory(site_of_nodes());
  const std::optional<Anchor> anchor =
      is_in_use && pointer != nullptr && is_node(element) ? trace.caller.anchor(pointer) : std::nullopt;
  if (!anchor) return std::nullopt;
  return position_at(trace, staging::get(*trace.caller.locate(anchor->extent)) + anchor->offset);
}

void stage_links(Trace& trace, const Layout& local) {
  for (const Layout::Cursor& cursor : local.cursors) {
    const void* target = nullptr;
    std::memcpy(static_cast<void*>(&target), cursor.address, sizeof target);
    if (trace.arrays.find_stand_in(target)) continue;
    if (const std::optional<Position> node = position_of_node(trace, target, cursor.element))
      staging::rebind_pointer(const_cast<void*>(cursor.address), trace.arrays.stand_in(*node, cursor.element.size));
  }
}

void read_links(Trace& trace, const staging::Object& object) {
  if (!is_in_node(trace, object.address)) return;
  struct Finder final : IdleWalker {
    void cursor(const staging::Cursor& cursor) override { links.push_back(cursor); }

    std::vector<staging::Cursor> links;
  } finder;
  object.walk(finder);
  for (const staging::Cursor& link : finder.links) {
    const Integer address = staging::get(*static_cast<const std::int64_t*>(link.address));
    Position node = position_at(trace, address);
    node.is_null = address == 0;
    staging::rebind_pointer(const_cast<void*>(link.address), trace.arrays.stand_in(std::move(node), link.element.size));
  }
}

void require_real_node(Trace& trace, const void* pointer) {
  if (is_in_node(trace, pointer)) trace.fallbacks.give_up(site_of_nodes());
}

}  // namespace graph::trace
