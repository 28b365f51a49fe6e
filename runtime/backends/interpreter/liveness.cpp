#include "backends/interpreter/liveness.h"

#include <limits>
#include <optional>
#include <vector>

namespace graph::backends::interpreter {
namespace {

constexpr Slot kNoSlot = std::numeric_limits<Slot>::max();

/// Thousands of tensors that each live across thousands of branches would take quadratic time. So each slot may visit
/// this many blocks, and more only while a shared allowance lasts. One that runs out keeps its array until overwritten.
constexpr std::size_t kVisitsPerSlot = 256;
constexpr std::size_t kSharedVisits = std::size_t{1} << 24;

/// Follows one slot at a time from its uses back to its definition, so the work is the size of its live range.
class Liveness {
 public:
  explicit Liveness(Program& program)
      : program_(program), slots_(program.holds_buffer.size()), blocks_(program.blocks.size()) {
    for (std::size_t block = 0; block < blocks_.size(); ++block) survey(block);
  }

  void mark() {
    for (Slot slot = 0; slot < slots_.size(); ++slot) {
      if (program_.holds_buffer[slot]) mark(slot);
    }
  }

 private:
  struct Use {
    std::size_t block;
    Operand* operand;
  };
  struct SlotFacts {
    std::size_t defined_in = 0;
    bool is_parameter = false;
    std::vector<Use> last_in_each_block;
  };
  struct BlockFacts {
    std::vector<std::size_t> predecessors;
    /// The slot most recently found live there.
    Slot live_in = kNoSlot;
    Slot live_out = kNoSlot;
  };

  void survey(std::size_t index) {
    BasicBlock& block = program_.blocks[index];
    for (const std::size_t successor : block.successors) blocks_[successor].predecessors.push_back(index);
    for (const Slot slot : block.parameters) {
      slots_[slot].defined_in = index;
      slots_[slot].is_parameter = true;
    }
    for (Instruction& step : block.steps) {
      for (std::size_t i = 0; i < step.result_count(); ++i) slots_[step.result + i].defined_in = index;
      for (Operand& operand : step.operands) {
        if (operand.constant != nullptr || !program_.holds_buffer[operand.slot]) continue;
        std::vector<Use>& uses = slots_[operand.slot].last_in_each_block;
        if (!uses.empty() && uses.back().block == index) uses.pop_back();
        uses.push_back({index, &operand});
      }
    }
  }

  /// Returns the blocks at whose end the slot is live, or nothing when there are too many.
  std::optional<std::vector<std::size_t>> find_live_range(Slot slot) {
    std::vector<std::size_t> live_out, pending;
    for (const Use& use : slots_[slot].last_in_each_block) pending.push_back(use.block);
    while (!pending.empty()) {
      const std::size_t block = pending.back();
      pending.pop_back();
      if (block == slots_[slot].defined_in || blocks_[block].live_in == slot) continue;
      if (live_out.size() > kVisitsPerSlot && ++shared_visits_ > kSharedVisits) return std::nullopt;
      blocks_[block].live_in = slot;
      for (const std::size_t predecessor : blocks_[block].predecessors) {
        if (blocks_[predecessor].live_out == slot) continue;
        blocks_[predecessor].live_out = slot;
        live_out.push_back(predecessor);
        pending.push_back(predecessor);
      }
    }
    return live_out;
  }

  void mark(Slot slot) {
    const SlotFacts& facts = slots_[slot];
    if (facts.is_parameter && facts.last_in_each_block.empty()) {
      program_.blocks[facts.defined_in].dead_on_entry.push_back(slot);
    }
    const std::optional<std::vector<std::size_t>> live_range = find_live_range(slot);
    if (!live_range) return;
    for (const std::size_t block : *live_range) {
      for (const std::size_t successor : program_.blocks[block].successors) {
        if (blocks_[successor].live_in != slot) program_.blocks[successor].dead_on_entry.push_back(slot);
      }
    }
    for (const Use& use : facts.last_in_each_block) use.operand->last_use = blocks_[use.block].live_out != slot;
  }

  Program& program_;
  std::vector<SlotFacts> slots_;
  std::vector<BlockFacts> blocks_;
  std::size_t shared_visits_ = 0;
};

}  // namespace

void mark_last_uses(Program& program) { Liveness(program).mark(); }

}  // namespace graph::backends::interpreter
