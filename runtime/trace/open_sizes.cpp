#include "trace/open_sizes.h"

#include <algorithm>
#include <map>
#include <set>

#include "trace/hash.h"
#include "trace/traced_call.h"

namespace graph::trace {

namespace {

constexpr std::size_t kSizesBeforeOpening = 3;

/// The sizes of one dimension: the present call's, and those of the traces in which that leaf had as many axes.
struct History {
  History(std::span<const TracedCall* const> traces, const Shape& now, std::size_t leaf, std::size_t axis)
      : sizes{static_cast<std::uint64_t>(now[axis])} {
    for (const TracedCall* traced : traces) {
      if (leaf >= traced->shapes_in_key.size() || traced->shapes_in_key[leaf].second != now.size()) continue;
      sizes.push_back(traced->key[traced->shapes_in_key[leaf].first + axis]);
      was_open = was_open || find_size(traced->open_sizes, leaf, axis) != nullptr;
    }
  }

  bool keeps_changing() const { return was_open || std::set(sizes.begin(), sizes.end()).size() >= kSizesBeforeOpening; }

  std::vector<std::uint64_t> sizes;
  bool was_open = false;
};

}  // namespace

const OpenSize* find_size(std::span<const OpenSize> sizes, std::size_t leaf, std::size_t axis) {
  const auto found = std::ranges::find_if(sizes, [&](const OpenSize& size) { return size.is_at(leaf, axis); });
  return found != sizes.end() ? &*found : nullptr;
}

std::vector<OpenSize> sizes_to_open(std::span<const TracedCall* const> traces, Signature& signature,
                                    std::span<const OpenSize> needed_by_host) {
  if (traces.empty()) return {};
  // The new trace has yet to find its globals, but they are likely to be the last one's.
  const Signature::Mark arguments = signature.mark();
  for (const staging::Root& global : traces.front()->globals) signature.add(global.object);
  std::vector<OpenSize> open;
  // Sizes that have changed in step, as the rows of features and of labels do, form a group.
  std::map<std::vector<std::uint64_t>, std::size_t> groups;
  for (std::size_t leaf = 0; leaf < signature.leaves().size(); ++leaf) {
    const Shape now = signature.keyed_shape(leaf);
    for (std::size_t axis = 0; axis < now.size(); ++axis) {
      if (ir::is_open(now[axis]) || find_size(needed_by_host, leaf, axis) != nullptr) continue;
      if (const History history(traces, now, leaf, axis); history.keeps_changing()) {
        open.push_back({leaf, axis, groups.try_emplace(history.sizes, groups.size()).first->second});
      }
    }
  }
  signature.truncate(arguments);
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
