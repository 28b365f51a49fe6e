#include "analysis/facts.h"

namespace graphlift {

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

Fact& Path::operator[](unsigned slot) {
  if (slot >= facts.size()) facts.resize(slot + 1);
  return facts[slot];
}

void Path::merge(const Path& other, const void* merge_point, Dependence chooser) {
  if (!other.reachable) return;
  if (!reachable) {
    *this = other;
    return;
  }
  if (facts.size() < other.facts.size()) facts.resize(other.facts.size());
  for (unsigned slot = 0; slot < facts.size(); ++slot) facts[slot].merge(other.get(slot), merge_point, chooser);
}

}  // namespace graphlift
