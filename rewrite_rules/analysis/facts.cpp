#include "analysis/facts.h"

#include <array>

namespace graphlift {

constexpr unsigned kDigitBits = 3, kFanOut = 1U << kDigitBits, kLevels = 8;

/// A slot's digits lead from the root to its fact.
struct Path::Node {
  std::array<std::shared_ptr<const Node>, kFanOut> children;
  Fact fact;
};

namespace {

using Node = Path::Node;

unsigned digit(unsigned slot, unsigned level) { return (slot >> (kDigitBits * (level - 1))) % kFanOut; }

std::shared_ptr<const Node> with(const Node* node, unsigned level, unsigned slot, const Fact& fact) {
  auto copy = node != nullptr ? std::make_shared<Node>(*node) : std::make_shared<Node>();
  if (level == 0) {
    copy->fact = fact;
  } else {
    std::shared_ptr<const Node>& child = copy->children[digit(slot, level)];
    child = with(child.get(), level - 1, slot, fact);
  }
  return copy;
}

void compare(const Node* a, const Node* b, unsigned level, unsigned prefix, std::vector<unsigned>& slots) {
  if (a == b) return;
  if (level == 0) {
    slots.push_back(prefix);
    return;
  }
  for (unsigned next = 0; next < kFanOut; ++next) {
    const auto child = [&](const Node* node) { return node != nullptr ? node->children[next].get() : nullptr; };
    compare(child(a), child(b), level - 1, prefix * kFanOut + next, slots);
  }
}

}  // namespace

void Fact::merge(const Fact& other, const void* merge_point, Dependence chooser) {
  staged = staged | other.staged;
  vague = vague || other.vague;
  if (version != other.version) {
    version = merge_point;
    if (!vague) staged = staged | Dependence{chooser.source};
  }
  if (assigned == other.assigned) return;
  // Where the host chooses, it may well choose so that the tensor is assigned before it is read.
  const bool host_may_assign =
      (!chooser || chooser.mixed) && (assigned == Assigned::yes || other.assigned == Assigned::yes);
  assigned = host_may_assign ? Assigned::yes : Assigned::on_some_staged_paths;
}

Fact Path::get(unsigned slot) const {
  const Node* node = root_.get();
  for (unsigned level = kLevels; level > 0 && node != nullptr; --level) node = node->children[digit(slot, level)].get();
  return node != nullptr ? node->fact : Fact();
}

void Path::set(unsigned slot, const Fact& fact) { root_ = with(root_.get(), kLevels, slot, fact); }

std::vector<unsigned> Path::differences(const Path& other) const {
  std::vector<unsigned> slots;
  compare(root_.get(), other.root_.get(), kLevels, 0, slots);
  return slots;
}

void Path::merge(const Path& other, const void* merge_point, Dependence chooser) {
  if (!other.reachable) return;
  if (!reachable) {
    *this = other;
    return;
  }
  for (const unsigned slot : differences(other)) merge_slot(slot, other.get(slot), merge_point, chooser);
}

void Path::merge_slot(unsigned slot, const Fact& other, const void* merge_point, Dependence chooser) {
  const Fact before = get(slot);
  Fact merged = before;
  merged.merge(other, merge_point, chooser);
  // A version only serves to find out that a number is staged.
  if (!before.staged || merged.assigned != before.assigned || merged.vague != before.vague) set(slot, merged);
}

void Arrivals::add(const Path& path, const void* merge_point, Dependence chooser) {
  if (!path.reachable) return;
  if (merged_.reachable && was_staged_ == static_cast<bool>(chooser)) {
    for (const unsigned slot : latest_.differences(path))
      merged_.merge_slot(slot, path.get(slot), merge_point, chooser);
  } else {
    merged_.merge(path, merge_point, chooser);
  }
  latest_ = path;
  was_staged_ = static_cast<bool>(chooser);
}

}  // namespace graphlift
