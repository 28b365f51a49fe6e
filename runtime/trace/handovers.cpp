#include "trace/handovers.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "tensor/access.h"
#include "trace/extent_map.h"
#include "trace/layout.h"

namespace graph::trace {
namespace {

std::vector<FoundExtent> buffers_of(const staging::Object& object) {
  struct Sink {
    void word(std::uint64_t /*value*/) {}
    void list(const TensorList& /*list*/) {}
    void field(const char* /*name*/) {}
    static bool goes_on() { return true; }
    void extent(const FoundExtent& each) {
      const bool is_outside = number_of(each.start) - number_of(owner.address) >= owner.size;
      if (each.kind == FoundExtent::Kind::owned && is_outside) buffers.push_back(each);
    }

    const staging::Object& owner;
    std::vector<FoundExtent> buffers{};
  } sink{object};
  StructureReader reader(sink, Depth::whole);
  object.walk(reader);
  return std::move(sink.buffers);
}

/// The same place in the other object's buffers.
const void* counterpart(const void* address, std::span<const FoundExtent> of_a, std::span<const FoundExtent> of_b) {
  for (std::size_t i = 0; i < of_a.size(); ++i) {
    for (const auto& [from, to] : {std::pair(of_a[i], of_b[i]), std::pair(of_b[i], of_a[i])}) {
      const std::uintptr_t offset = number_of(address) - number_of(from.start);
      if (offset < from.size) return static_cast<const char*>(to.start) + offset;
    }
  }
  return address;
}

/// Each keeps its values.
void swap_buffers(const staging::Object& a, const staging::Object& b, staging::Swapping swap,
                  std::span<const void*> anchored) {
  const Layout first(a), second(b);
  // They differ only if a local was resized on the way, and so may have dropped the buffer.
  if (first.form != second.form) return;
  const std::vector<FoundExtent> of_a = buffers_of(a), of_b = buffers_of(b);
  for (const void*& address : anchored) address = counterpart(address, of_a, of_b);
  for (std::size_t i = 0; i < first.leaves.size(); ++i) {
    const Leaf &one = first.leaves[i], &other = second.leaves[i];
    if (one.number) {
      auto* bytes = static_cast<char*>(const_cast<void*>(one.address));
      std::swap_ranges(bytes, bytes + one.size(), static_cast<char*>(const_cast<void*>(other.address)));
    } else {
      std::swap(detail::raw_contents(const_cast<Tensor&>(one.tensor())),
                detail::raw_contents(const_cast<Tensor&>(other.tensor())));
    }
  }
  swap(const_cast<void*>(a.address), const_cast<void*>(b.address));
}

}  // namespace

void hand_over(std::span<const Handover> handovers, std::span<const std::int32_t> outcomes,
               std::span<const void*> anchored) {
  const auto object = [&](std::size_t position) {
    staging::Object found = handovers[position].object;
    found.address = anchored[handovers[position].anchor];
    return found;
  };
  std::vector<std::int32_t> has_buffers_of(handovers.size());
  std::iota(has_buffers_of.begin(), has_buffers_of.end(), 0);
  for (std::size_t i = 0; i < handovers.size(); ++i) {
    if (handovers[i].swap == nullptr || outcomes[i] == Handover::kUntouched || outcomes[i] == has_buffers_of[i])
      continue;
    const auto other =
        static_cast<std::size_t>(std::ranges::find(has_buffers_of, outcomes[i]) - has_buffers_of.begin());
    // Locals of two types may have had one address.
    if (handovers[other].swap != handovers[i].swap) continue;
    swap_buffers(object(i), object(other), handovers[i].swap, anchored);
    std::swap(has_buffers_of[i], has_buffers_of[other]);
  }
  for (std::size_t i = 0; i < handovers.size(); ++i) {
    if (handovers[i].empty != nullptr && outcomes[i] == 1) handovers[i].empty(const_cast<void*>(object(i).address));
  }
}

}  // namespace graph::trace
