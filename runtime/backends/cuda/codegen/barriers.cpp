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

bool Barriers::Touched::conflicts_with(const Footprint& next) const {
  return overlap(next.reads, writes) || overlap(next.writes, writes) || overlap(next.writes, reads);
}

void Barriers::Pending::add(const Pending& other) {
  for (const auto part : {&Pending::by_all, &Pending::by_block, &Pending::lately_by_block})
    (this->*part).add((other.*part).reads, (other.*part).writes);
}

Barrier Barriers::needed_before(const Instruction& instruction) {
  using Kind = Instruction::Kind;
  if (instruction.kind == Kind::label || instruction.kind == Kind::loop_start) {
    pending_.add(arriving_[instruction.label]);
    passed_labels_.insert(instruction.label);
    return Barrier::none;
  }
  const Footprint& next = instruction.footprint;
  const bool is_jump = instruction.kind == Kind::jump,
             is_for_block = is_cooperative_ && instruction.kind == Kind::narrow;
  // A loop's head was passed without knowing of what its back edge would bring.
  const bool goes_back = is_jump && passed_labels_.contains(instruction.label);
  Barrier needed = Barrier::none;
  if (goes_back ? !pending_.by_all.is_empty() || !pending_.by_block.is_empty()
                : pending_.by_all.conflicts_with(next) || (!is_for_block && pending_.by_block.conflicts_with(next))) {
    needed = Barrier::all;
    pending_ = {};
  } else if (pending_.lately_by_block.conflicts_with(next)) {
    needed = Barrier::block;
    pending_.lately_by_block = {};
  }
  (is_for_block ? pending_.by_block : pending_.by_all).add(next.reads, next.writes);
  if (is_for_block) pending_.lately_by_block.add(next.reads, next.writes);
  if (is_jump && instruction.label >= 0) arriving_[instruction.label].add(pending_);
  if (is_jump && instruction.text.empty()) pending_ = {};
  return needed;
}

}  // namespace graph::backends::gpu
