#include "trace/open_sizes.h"

#include <algorithm>
#include <map>
#include <set>

#include "trace/hash.h"
#include "trace/traced_call.h"

namespace graph::trace {

namespace {

constexpr std::size_t kSizesBeforeOpening = 3;

struct History {
  std::vector<std::uint64_t> sizes;  ///< The present call's first.
  bool was_open = false;
};
using Histories = std::map<std::pair<std::size_t, std::size_t>, History>;

/// Calls `visit(leaf, axis, position in the key)` for each dimension.
template <class Visitor>
void for_each_size(const Signature& signature, const Visitor& visit) {
  for (std::size_t leaf = 0; leaf < signature.leaves().size(); ++leaf) {
    const std::size_t first = signature.leaves()[leaf].sizes_at, axes = signature.keyed_shape(leaf).size();
    for (std::size_t axis = 0; axis < axes; ++axis) visit(leaf, axis, first + axis);
  }
}

void add_if_alike(const TracedCall& traced, const Signature& signature, Histories& histories) {
  const std::span<const std::uint64_t> key = signature.key();
  if (key.size() != traced.key.size()) return;
  std::vector<std::uint64_t> with_traced_sizes(key.begin(), key.end());
  for_each_size(signature, [&](std::size_t, std::size_t, std::size_t at) { with_traced_sizes[at] = traced.key[at]; });
  if (with_traced_sizes != traced.key) return;
  for_each_size(signature, [&](std::size_t leaf, std::size_t axis, std::size_t at) {
    History& history = histories[{leaf, axis}];
    if (history.sizes.empty()) history.sizes.push_back(key[at]);
    history.sizes.push_back(traced.key[at]);
    history.was_open = history.was_open || find_size(traced.open_sizes, leaf, axis) != nullptr;
  });
}

}  // namespace

const OpenSize* find_size(std::span<const OpenSize> sizes, std::size_t leaf, std::size_t axis) {
  const auto found = std::ranges::find_if(sizes, [&](const OpenSize& size) { return size.is_at(leaf, axis); });
  return found != sizes.end() ? &*found : nullptr;
}

std::vector<OpenSize> sizes_to_open(std::span<const TracedCall* const> traces, Signature& signature,
                                    std::span<const OpenSize> needed_by_host) {
  Histories histories;
  const Signature::Mark arguments = signature.mark();
  for (const TracedCall* traced : traces) {
    if (!traced->creations.empty()) continue;
    for (const staging::Root& global : traced->globals) signature.add(global.object);
    add_if_alike(*traced, signature, histories);
    signature.truncate(arguments);
  }
  std::vector<OpenSize> open;
  // Sizes that have changed in step, as the rows of features and of labels do, form a group.
  std::map<std::vector<std::uint64_t>, std::size_t> groups;
  for (const auto& [place, history] : histories) {
    const bool varies = std::set(history.sizes.begin(), history.sizes.end()).size() >= kSizesBeforeOpening;
    if ((varies || history.was_open) && find_size(needed_by_host, place.first, place.second) == nullptr) {
      open.push_back({place.first, place.second, groups.try_emplace(history.sizes, groups.size()).first->second});
    }
  }
  return open;
}

bool Repeats::count(std::span<const std::uint64_t> key) {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : key) hash = mix(hash, word);
  auto* own = std::ranges::find(candidates_, hash, &Candidate::hash);
  if (own == candidates_.end()) own = std::ranges::find(candidates_, 0, &Candidate::lead);
  if (own == candidates_.end()) {
    for (Candidate& candidate : candidates_) --candidate.lead;
    return false;
  }
  *own = {hash, (own->lead + 1) % kEnough};
  return own->lead == 0;
}

}  // namespace graph::trace
