#include "trace/caller/extent_map.h"

#include <algorithm>
#include <iterator>

namespace graph::trace {
namespace {

class Locator final : public staging::Walker {
 public:
  Locator(Location& found, const void* address, std::size_t size)
      : found_(found), start_(number_of(address)), end_(start_ + size) {}

  void enter(const void* first, std::size_t size_of_each, staging::Walk walk_each) {
    const std::size_t index = start_ > number_of(first) ? (start_ - number_of(first)) / size_of_each : 0;
    walk_each(static_cast<const char*>(first) + index * size_of_each, *this);
  }

 private:
  bool meets(const void* address, std::size_t size) {
    const bool overlaps = number_of(address) < end_ && start_ < number_of(address) + size;
    found_.is_listed = found_.is_listed || overlaps;
    return overlaps;
  }

  void tensor(const Tensor& tensor) override { meets(&tensor, sizeof tensor); }
  void number(const void* address, NumberType type) override { meets(address, type.bytes); }
  void variable(const Variable& variable) override { meets(&variable, sizeof variable); }
  void list(const TensorList& list) override {
    if (meets(&list, sizeof list)) found_.list = &list;
  }
  void structure(const void* address, std::uint64_t /*value*/) override { meets(address, 1); }
  bool pointer(const staging::Pointer& pointer) override {
    meets(pointer.address, 1);
    return false;
  }
  bool elements(const staging::Elements& each) override {
    const bool is_there = meets(each.first, each.count * each.size_of_each);
    if (is_there && each.storage != staging::Elements::Storage::around)
      enter(each.first, each.size_of_each, each.walk_each);
    return false;
  }
  bool field(const char* name, const void* address, std::size_t size) override {
    if (!meets(address, size)) return false;
    found_.subject.field = name;
    // The whole of a field needs no look inside.
    return size > end_ - start_;
  }

  Location& found_;
  std::uintptr_t start_, end_;
};

}  // namespace

Location::Location(const Extent& extent, const void* address, std::size_t size) : subject(extent.subject) {
  is_listed = extent.walk_each == nullptr;
  if (is_listed || (size >= extent.size_of_each && extent.contains(address, size))) {
    is_listed = true;
    return;
  }
  Locator(*this, address, size).enter(extent.start, extent.size_of_each, extent.walk_each);
}

std::map<std::uintptr_t, ExtentMap::Cluster>::iterator ExtentMap::first_cluster_past(std::uintptr_t address) {
  const auto later = clusters_.upper_bound(address);
  return later != clusters_.begin() && std::prev(later)->second.end > address ? std::prev(later) : later;
}

void ExtentMap::add(const Extent& extent) {
  if (extent.size == 0) return;
  std::uintptr_t start = number_of(extent.start);
  Cluster merged{start + extent.size, {}};
  for (auto next = first_cluster_past(start); next != clusters_.end() && next->first < merged.end;) {
    start = std::min(start, next->first);
    merged.end = std::max(merged.end, next->second.end);
    if (merged.members.size() < next->second.members.size()) std::swap(merged.members, next->second.members);
    merged.members.insert(merged.members.end(), next->second.members.begin(), next->second.members.end());
    next = clusters_.erase(next);
  }
  merged.members.push_back(extents_.size());
  extents_.push_back(extent);
  clusters_.emplace(start, std::move(merged));
}

std::vector<Extent*> ExtentMap::overlapping(const void* address, std::size_t size) {
  const std::uintptr_t start = number_of(address), end = start + size;
  std::vector<Extent*> found;
  for (auto next = first_cluster_past(start); next != clusters_.end() && next->first < end; ++next) {
    for (const std::size_t member : next->second.members) {
      Extent& extent = extents_[member];
      const std::uintptr_t first = number_of(extent.start);
      if (!extent.is_stale && first < end && start < first + extent.size) found.push_back(&extent);
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace graph::trace
