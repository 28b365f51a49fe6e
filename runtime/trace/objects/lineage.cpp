#include "trace/objects/lineage.h"

#include <unordered_set>
#include <utility>

#include "core/raise.h"
#include "trace/objects/layout.h"

namespace graph::trace {

void Lineage::pass(const staging::Buffer& from, bool is_from_caller, const staging::Buffer& to, bool is_to_caller) {
  if (from.nodes == nullptr) return;
  const std::vector<std::ptrdiff_t> sources = is_from_caller ? std::vector<std::ptrdiff_t>() : displaced_sources(from);
  const std::vector<std::ptrdiff_t> earlier = is_to_caller ? std::vector<std::ptrdiff_t>() : displaced_sources(to);
  if ((is_to_caller && !sources.empty()) || (!earlier.empty() && earlier != sources)) {
    detail::raise(
        "this deque or list has the caller's elements in other places, and a graph could not take the caller's "
        "pointers to them along; copy the caller's container instead of moving from it");
  }
  if (is_to_caller) return;
  const std::vector<const void*> nodes = to.nodes(to.container);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::ptrdiff_t position = sources.empty() ? static_cast<std::ptrdiff_t>(i) : sources.at(i);
    position >= 0 ? void(sources_[nodes[i]] = {position, nodes.front()}) : void(sources_.erase(nodes[i]));
  }
}

void Lineage::forget_erased(const staging::Object& container) {
  if (sources_.empty()) return;
  for (const staging::Buffer& buffer : Layout(container).buffers) {
    if (buffer.nodes == nullptr) continue;
    std::unordered_set<const void*> present, neighbours;
    for (const void* node : buffer.nodes(buffer.container)) {
      present.insert(node);
      if (const auto found = sources_.find(node); found != sources_.end()) neighbours.insert(found->second.neighbour);
    }
    std::erase_if(sources_, [&](const auto& each) {
      return neighbours.contains(each.second.neighbour) && !present.contains(each.first);
    });
  }
}

void Lineage::forget(const staging::Object& object) {
  if (sources_.empty()) return;
  forget_erased(object);
  for (const staging::Buffer& buffer : Layout(object).buffers) {
    if (buffer.nodes == nullptr) continue;
    for (const void* node : buffer.nodes(buffer.container)) sources_.erase(node);
  }
}

std::vector<std::ptrdiff_t> Lineage::displaced_sources(const staging::Buffer& buffer) const {
  std::vector<std::ptrdiff_t> sources;
  bool is_displaced = false;
  for (const void* node : buffer.nodes != nullptr ? buffer.nodes(buffer.container) : std::vector<const void*>()) {
    const auto found = sources_.find(node);
    is_displaced |= found != sources_.end() && found->second.position != std::ssize(sources);
    sources.push_back(found != sources_.end() ? found->second.position : -1);
  }
  return is_displaced ? sources : std::vector<std::ptrdiff_t>();
}

}  // namespace graph::trace
