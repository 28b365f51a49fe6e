#include "trace/open_sizes.h"

#include <algorithm>
#include <set>

#include "operands/access.h"
#include "trace/caller/footprint.h"
#include "trace/hash.h"

namespace graph::trace {

const OpenSize* find_size(std::span<const OpenSize> sizes, std::uint64_t path, std::size_t axis) {
  const auto found = std::ranges::find_if(sizes, [&](const OpenSize& size) { return size.is_at(path, axis); });
  return found != sizes.end() ? &*found : nullptr;
}

void SizeHistory::add(const Footprint& footprint) {
  for (const Footprint::Step& step : footprint.steps) {
    const auto* read = std::get_if<Footprint::TensorRead>(&step);
    if (read != nullptr && !read->shape.empty()) shapes_[read->path].push_back({read->traced_shape, read->shape});
  }
}

std::optional<OpenSize> SizeHistory::keeps_changing(std::uint64_t path, const Shape& now, std::size_t axis) const {
  constexpr std::size_t kSizesBeforeOpening = 3;
  const auto earlier = shapes_.find(path);
  if (earlier == shapes_.end()) return std::nullopt;
  std::set sizes{now[axis]};
  bool was_open = false;
  // Sizes that have changed in step, as the rows of features and of labels do, form a group.
  std::uint64_t group = mix(0, static_cast<std::uint64_t>(now[axis]));
  for (const Seen& seen : earlier->second) {
    if (seen.shape.size() != now.size()) continue;
    sizes.insert(seen.shape[axis]);
    was_open = was_open || seen.needed[axis] == ir::kOpen;
    group = mix(group, static_cast<std::uint64_t>(seen.shape[axis]));
  }
  if (!was_open && sizes.size() < kSizesBeforeOpening) return std::nullopt;
  return OpenSize{path, axis, group};
}

void BoundHistory::add(std::uint64_t site, std::int64_t value) {
  if (has_changed_) return;
  const bool was_reached = first_traces_.try_emplace(site, traces_).first->second < traces_;
  has_changed_ = seen_.insert(mix(site, static_cast<std::uint64_t>(value))).second && was_reached;
}

bool Repeats::count(const Footprint& footprint, const Signature& signature) {
  auto hash = reinterpret_cast<std::uint64_t>(&footprint);
  for (const Footprint::Step& step : footprint.steps) {
    const auto* read = std::get_if<Footprint::TensorRead>(&step);
    if (read == nullptr || !ir::is_open(read->shape)) continue;
    const Leaf& leaf = signature.leaves()[read->leaf];
    const Shape& shape = detail::raw_contents(leaf.tensor()).array.shape();
    // A list's room is open in every trace.
    for (std::size_t axis = leaf.is_of_list ? 1 : 0; axis < shape.size(); ++axis) {
      hash = mix(hash, static_cast<std::uint64_t>(shape[axis]));
    }
  }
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
