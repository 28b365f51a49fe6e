#include "trace/objects/handovers.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "graph/error.hpp"
#include "operands/access.h"
#include "trace/caller/extent_map.h"
#include "trace/caller/footprint.h"
#include "trace/caller/idle_walker.h"
#include "trace/objects/layout.h"

namespace graph::trace {
namespace {

std::vector<FoundExtent> owned_extents(const staging::Object& container) {
  struct Sink {
    void word(std::uint64_t /*value*/) {}
    void list(const TensorList& /*list*/) {}
    void field(const char* /*name*/) {}
    static bool goes_on() { return true; }
    void extent(const FoundExtent& each) {
      if (each.kind == FoundExtent::Kind::owned) extents.push_back(each);
    }

    std::vector<FoundExtent> extents;
  } sink;
  StructureReader reader(sink, Depth::whole);
  container.walk(reader);
  return std::move(sink.extents);
}

/// The same place in the other container's buffers.
const void* counterpart(const void* address, std::span<const FoundExtent> of_a, std::span<const FoundExtent> of_b,
                        bool both_ways = true) {
  for (std::size_t i = 0; i < of_a.size(); ++i) {
    for (const auto& [from, to] : {std::pair(of_a[i], of_b[i]), std::pair(of_b[i], of_a[i])}) {
      const std::uintptr_t offset = number_of(address) - number_of(from.start);
      if (offset < from.size) return static_cast<const char*>(to.start) + offset;
      if (!both_ways) break;
    }
  }
  return address;
}

const void* buffer_in(const staging::Object& container) {
  struct Finder final : IdleWalker {
    bool elements(const staging::Elements& /*elements*/) override { return false; }
    void buffer(const staging::Buffer& buffer) override { first = first != nullptr ? first : buffer.first; }

    const void* first = nullptr;
  } finder;
  container.walk(finder);
  return finder.first;
}

void swap_values(const Leaf& one, const Leaf& other) {
  if (one.number) {
    auto* bytes = static_cast<char*>(const_cast<void*>(one.address));
    std::swap_ranges(bytes, bytes + one.size(), static_cast<char*>(const_cast<void*>(other.address)));
  } else {
    std::swap(detail::raw_contents(const_cast<Tensor&>(one.tensor())),
              detail::raw_contents(const_cast<Tensor&>(other.tensor())));
  }
}

}  // namespace

void Handovers::start(std::span<const Handover> handovers, std::span<const void*> anchored) {
  handovers_ = handovers;
  anchored_ = anchored;
  has_outcomes_ = false;
  buffers_.clear();
  addresses_.clear();
  for (const Handover& each : handovers) addresses_.push_back(each.is_of_result ? nullptr : anchored[each.anchor]);
}

void Handovers::set_outcome(std::size_t handover, std::int32_t outcome) {
  if (outcome == Handover::kUntouched || handovers_.empty()) return;
  if (!std::exchange(has_outcomes_, true)) outcomes_.assign(handovers_.size(), Handover::kUntouched);
  outcomes_[handover] = outcome;
}

staging::Object Handovers::object(std::size_t handover) const {
  return {addresses_[handover], 0, handovers_[handover].walk};
}

void Handovers::trade(std::size_t one, std::size_t other) {
  if (handovers_[one].trade == nullptr) return;
  const staging::Object a = object(one), b = object(other);
  const auto extents = [&] {
    std::vector<FoundExtent> all = owned_extents(a);
    std::ranges::copy(owned_extents(b), std::back_inserter(all));
    return all;
  };
  const std::vector<FoundExtent> before = extents();
  const Handover& own = handovers_[one];
  (own.trade_displaced ? own.trade_displaced : own.trade)(const_cast<void*>(a.address), const_cast<void*>(b.address));
  const std::vector<FoundExtent> after = extents();
  for (const void*& address : anchored_) address = counterpart(address, before, after, /*both_ways=*/false);
  for (const void*& address : addresses_) address = counterpart(address, before, after, /*both_ways=*/false);
}

void Handovers::exchange(std::size_t one, std::size_t other) {
  const staging::Object a = object(one), b = object(other);
  const Layout first(a), second(b);
  // They differ only if a local was resized on the way.
  if (first.form != second.form || handovers_[one].trade_displaced) return trade(one, other);
  const std::vector<FoundExtent> of_a = owned_extents(a), of_b = owned_extents(b);
  for (const void*& address : anchored_) address = counterpart(address, of_a, of_b);
  for (const void*& address : addresses_) address = counterpart(address, of_a, of_b);
  for (std::size_t i = 0; i < first.leaves.size(); ++i) swap_values(first.leaves[i], second.leaves[i]);
  handovers_[one].swap(const_cast<void*>(a.address), const_cast<void*>(b.address));
}

void Handovers::arrange(std::span<const std::int32_t> outcomes) {
  const std::size_t count = handovers_.size();
  const auto buffer = [&](std::size_t i) {
    return handovers_[i].swap != nullptr && addresses_[i] != nullptr ? buffer_in(object(i)) : nullptr;
  };
  for (std::size_t i = buffers_.size(); i < count; ++i) buffers_.push_back(buffer(i));
  std::vector<const void*> wanted = buffers_;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (handovers_[i].swap != nullptr && outcomes[i] != Handover::kUntouched) wanted[outcomes[i]] = nullptr;
  }
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (buffer(i) != nullptr && outcomes[i] != Handover::kUntouched) wanted[i] = buffers_[outcomes[i]];
  }
  // An exchange takes the inner containers along, so each level of nesting may need a pass.
  bool has_changed = true;
  for (std::size_t pass = 0; pass < count && std::exchange(has_changed, false); ++pass) {
    for (std::size_t i = 0; i < count; ++i) {
      if (wanted[i] == nullptr || buffer(i) == wanted[i]) continue;
      std::size_t other = 0;
      while (other < count && (handovers_[other].swap != handovers_[i].swap || buffer(other) != wanted[i])) ++other;
      if (other == count) continue;
      exchange(i, other);
      has_changed = true;
      // A container may have lost the element that it was known by.
      if (buffer(i) != wanted[i] || handovers_[i].trade_displaced) wanted[i] = nullptr;
    }
  }
}

bool Handovers::empty_from(std::size_t first, staging::Callback<bool> meanwhile) {
  while (first < handovers_.size() && (handovers_[first].empty == nullptr || outcomes_[first] != 1)) ++first;
  if (first == handovers_.size()) return meanwhile();
  bool refills = false;
  handovers_[first].empty(const_cast<void*>(addresses_[first]),
                          [&] { return refills = empty_from(first + 1, meanwhile); });
  return refills;
}

void Handovers::during(staging::Callback<void> host, const Footprint& footprint, const Signature& signature,
                       std::uint64_t time, const std::string& changed) {
  if (!has_outcomes_) return host();
  arrange(outcomes_);
  std::exception_ptr failure;
  const bool is_unchanged = empty_from(0, [&] {
    std::vector<std::pair<Leaf, Array>> emptied;
    for (std::size_t i = 0; i < handovers_.size(); ++i) {
      if (handovers_[i].empty == nullptr || outcomes_[i] != 1) continue;
      for (const Leaf& leaf : Layout(object(i)).leaves) emptied.emplace_back(leaf, leaf.contents());
    }
    const std::vector<std::uint64_t> structure = footprint.structure_needed_after(time, signature);
    try {
      host();
    } catch (...) {
      failure = std::current_exception();
    }
    // The structure first, since such a change may have freed the leaves.
    return footprint.structure_needed_after(time, signature) == structure &&
           std::ranges::all_of(emptied, [](const auto& each) { return each.first.contents().identical(each.second); });
  });
  if (is_unchanged) {
    arrange({});
  } else {
    start({}, anchored_);  // The caller's objects stay as the host left them.
  }
  if (failure) std::rethrow_exception(failure);
  if (!is_unchanged) throw Error(changed);
}

void Handovers::swap_buffers() { arrange(outcomes_); }

void Handovers::swap_buffers_with(const staging::Object& result) {
  if (!handovers_.back().is_of_result) return;
  const Layout layout(result);
  for (std::size_t i = 0; i < handovers_.size(); ++i) {
    if (handovers_[i].is_of_result) addresses_[i] = layout.buffers[handovers_[i].anchor].container;
  }
  arrange(outcomes_);
}

void Handovers::empty_moved() {
  // Each object that is taken lives until all are, since one may lie in another's buffer.
  empty_from(0, [] { return false; });
}

}  // namespace graph::trace
