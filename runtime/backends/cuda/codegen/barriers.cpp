#include "backends/cuda/codegen/barriers.h"

#include <algorithm>

namespace graph::backends::gpu {
namespace {

bool overlap(const std::set<Range>& some, const std::set<Range>& others) {
  return std::ranges::any_of(some, [&](const Range& range) {
    return std::ranges::any_of(others, [&](const Range& other) { return range.overlaps(other); });
  });
}

bool can_change(const Range& range) { return range.space != Space::input && range.space != Space::constants; }

}  // namespace

void Barriers::Touched::add(const std::set<Range>& more_reads, const std::set<Range>& more_writes) {
  std::ranges::copy_if(more_reads, std::inserter(reads, reads.end()), can_change);
  writes.insert(more_writes.begin(), more_writes.end());
}

bool Barriers::is_needed_before(const Instruction& instruction) {
  using Kind = Instruction::Kind;
  if (instruction.kind == Kind::label || instruction.kind == Kind::loop_start) {
    const Touched& other = arriving_[instruction.label];
    touched_.add(other.reads, other.writes);
    passed_labels_.insert(instruction.label);
    return false;
  }
  const Footprint& next = instruction.footprint;
  const bool is_jump = instruction.kind == Kind::jump;
  // A loop's head was passed without knowing of what its back edge would bring.
  const bool goes_back = is_jump && passed_labels_.contains(instruction.label);
  const bool is_needed = goes_back ? !touched_.reads.empty() || !touched_.writes.empty()
                                   : overlap(next.reads, touched_.writes) || overlap(next.writes, touched_.writes) ||
                                         overlap(next.writes, touched_.reads);
  if (is_needed) touched_ = {};
  touched_.add(next.reads, next.writes);
  if (is_jump && instruction.label >= 0) arriving_[instruction.label].add(touched_.reads, touched_.writes);
  if (is_jump && instruction.text.empty()) touched_ = {};
  return is_needed;
}

}  // namespace graph::backends::gpu
