#include "trace/memory.h"

#include <span>
#include <utility>

namespace graph::trace {

const CellPtr& Memory::find(const void* address) const {
  static const CellPtr kNone;
  const auto found = cells_.find(address);
  return found != cells_.end() ? found->second : kNone;
}

const CellPtr& Memory::create(const void* address, std::optional<NumberType> number, State state, std::uint64_t birth) {
  CellPtr& cell = cells_[address];
  if (cell) cell->alive = false;
  cell = std::make_shared<Cell>();
  cell->address = address;
  cell->number = number;
  cell->state = std::move(state);
  cell->birth = birth;
  return cell;
}

void Memory::destroy(const void* address) {
  const auto found = cells_.find(address);
  if (found == cells_.end()) return;
  found->second->alive = false;
  cells_.erase(found);
}

void Memory::write(const CellPtr& cell, State state, std::uint64_t region_clock, std::size_t region_mark) {
  State before = std::exchange(cell->state, std::move(state));
  if (cell->birth >= region_clock || cell->journalled > region_mark) return;
  journal_.push_back({cell, std::move(before), cell->journalled});
  cell->journalled = journal_.size();
}

std::vector<Change> Memory::changes(std::size_t mark, std::uint64_t before) const {
  std::vector<Change> changed;
  for (const Entry& entry : std::span(journal_).subspan(mark)) {
    const bool is_first = entry.journalled_before <= mark;
    if (is_first && entry.cell->alive && entry.cell->birth < before) changed.push_back({entry.cell, entry.cell->state});
  }
  return changed;
}

void Memory::roll_back(std::size_t mark) {
  for (; journal_.size() > mark; journal_.pop_back()) {
    Entry& entry = journal_.back();
    entry.cell->state = std::move(entry.before);
    entry.cell->journalled = entry.journalled_before;
  }
}

}  // namespace graph::trace
