#include "trace/arrays/host_pointers.h"

#include <algorithm>
#include <vector>

#include "core/raise.h"
#include "graph/staging/library.hpp"
#include "trace/arrays/links.h"
#include "trace/caller/idle_walker.h"
#include "trace/objects/objects.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

/// The known arrays that a pointer may be into: the one that it lies in, and one that it is just past the end of.
class Surroundings final : public IdleWalker {
 public:
  Surroundings(Trace& trace, const void* pointer, std::size_t size) : pointer_(number_of(pointer)), size_(size) {
    require_real_node(trace, pointer);
    for (const void* address : {pointer, static_cast<const void*>(static_cast<const char*>(pointer) - 1)}) {
      for (const Extent& extent : trace.caller.extents_at(address)) enter(extent, address == pointer);
    }
    is_local_ = !is_callers;
    for (auto each = trace.locals.rbegin(); is_local_ && each != trace.locals.rend(); ++each) {
      each->held.object.walk(*this);
    }
  }

  /// Fails this path unless one of them has that index, which may be one past its end.
  void require(std::int64_t index, bool may_be_end) const {
    const auto has_it = [&](const Array& each) {
      return each.index + index >= 0 && each.index + index < each.count + (may_be_end ? 1 : 0);
    };
    if (is_outside || arrays_.empty() || std::ranges::any_of(arrays_, has_it)) return;
    staging::fail_out_of_range(arrays_.front().index + index, static_cast<std::size_t>(arrays_.front().count));
  }

  bool is_callers = false, is_outside = false, is_text = false;

 private:
  struct Array {
    std::int64_t index, count;
  };

  bool is_around(const void* start, std::size_t bytes) const { return pointer_ - number_of(start) <= bytes; }

  void add(const void* first, std::size_t bytes) {
    arrays_.push_back(
        {static_cast<std::int64_t>((pointer_ - number_of(first)) / size_), static_cast<std::int64_t>(bytes / size_)});
  }

  void enter(const Extent& extent, bool has_pointer) {
    is_callers = true;
    is_text = is_text || extent.is_text();
    const bool is_one = extent.size == size_ && extent.kind != Extent::Kind::owned;
    is_outside = is_outside || (has_pointer && is_one && !extent.is_constant && !extent.is_text());
    if (is_one || extent.kind == Extent::Kind::viewed_text) return;
    if (extent.walk_each == nullptr || extent.size_of_each == size_) return add(extent.start, extent.size);
    const std::size_t index = (pointer_ - (has_pointer ? 0 : 1) - number_of(extent.start)) / extent.size_of_each;
    extent.walk_each(static_cast<const char*>(extent.start) + index * extent.size_of_each, *this);
  }

  void list(const TensorList& /*list*/) override {}
  void text(const void* /*address*/, std::string_view text) override {
    if (size_ == 1 && is_around(text.data(), text.size() + 1)) add(text.data(), text.size() + 1);
  }
  bool field(const char* /*name*/, const void* address, std::size_t size) override {
    return is_local_ || is_around(address, size);
  }
  bool elements(const staging::Elements& each) override {
    const std::size_t bytes = each.count * each.size_of_each;
    if (each.size_of_each % size_ == 0 && is_around(each.first, bytes)) add(each.first, bytes);
    return !each.are_leaves && (is_local_ || is_around(each.first, bytes));
  }

  std::uintptr_t pointer_;
  std::size_t size_;
  bool is_local_ = false;
  std::vector<Array> arrays_;
};

const void* reach(Trace& trace, const Surroundings& around, const void* pointer, std::int64_t count, std::size_t size) {
  const void* reached = static_cast<const char*>(pointer) + count * static_cast<std::int64_t>(size);
  if (count == 0 || !around.is_outside || around.is_text) return reached;
  trace.caller.extend(pointer, reached, size);
  return reached;
}

std::optional<Anchor> anchor_near(Trace& trace, const void* pointer) {
  if (std::optional<Anchor> anchor = trace.caller.anchor(pointer)) return anchor;
  std::optional<Anchor> before = trace.caller.anchor(static_cast<const char*>(pointer) - 1);
  if (before) ++before->offset;
  return before;
}

}  // namespace

const void* advance_on_host(Trace& trace, const void* pointer, std::int64_t count, std::size_t size) {
  const Surroundings around(trace, pointer, size);
  around.require(count, /*may_be_end=*/true);
  return reach(trace, around, pointer, count, size);
}

const void* element_on_host(Trace& trace, const void* pointer, std::int64_t index, std::size_t size) {
  const Surroundings around(trace, pointer, size);
  around.require(index, /*may_be_end=*/false);
  if (around.is_outside && !around.is_text && index != 0) {
    trace.arrays.memory.note_unknown_extent();
    require_host_control_outside(trace);
  }
  return reach(trace, around, pointer, index, size);
}

Integer distance_on_host(Trace& trace, const void* from, const void* to, std::size_t size) {
  for (const void* pointer : {from, to}) require_real_node(trace, pointer);
  const bool are_callers = trace.caller.is_target(from) || trace.caller.is_target(to);
  const std::optional<Anchor> first = are_callers ? anchor_near(trace, from) : std::nullopt;
  const std::optional<Anchor> last = are_callers ? anchor_near(trace, to) : std::nullopt;
  if (!first || !last || first->extent == last->extent)
    return (static_cast<const char*>(to) - static_cast<const char*>(from)) / static_cast<std::int64_t>(size);
  if (trace.specialisations.is_for_saved_graph) trace.arrays.memory.note_unknown_extent();
  const auto address = [&](const Anchor& at) { return staging::get(*trace.caller.locate(at.extent)) + at.offset; };
  return (address(*last) - address(*first)) / integer(size);
}

void require_host_control_outside(Trace& trace) {
  const Origin control = control_since(trace, 0);
  if (control.kind == Origin::Kind::loop) trace.specialisations.unroll(control.loop, Unrolling::whole);
  if (control.kind == Origin::Kind::host) return;
  detail::raise(
      "a tensor decides whether this element is used, but the pointer comes from outside, so the element may ",
      "not be there; pass a std::span");
}

}  // namespace graph::trace
