// A graph laid out flat, so that running it needs no recursion and no look-ups.
#pragma once

#include <cstddef>
#include <vector>

#include "ir/graph.h"

namespace graph::backends::interpreter {

/// A place for one value during a run.
using Slot = std::size_t;

struct Operand {
  const ir::Array* constant = nullptr;  ///< When set, there is no slot.
  Slot slot = 0;
  bool last_use = false;  ///< No path reads the slot again before writing it, so the array is moved out.
};

/// A primitive, an effect, a push or a pop, or, at the end of a basic block, a jump, a branch, `finish` or
/// `unreachable`.
struct Instruction {
  const ir::Node* node = nullptr;
  const ir::OpDef* primitive = nullptr;
  std::vector<Operand> operands;
  Slot result = 0;  ///< The first. The others follow it.
  bool has_open_type = false;

  std::size_t result_count() const { return ir::has_regions(node->op) ? 0 : node->results.size(); }
};

struct BasicBlock {
  /// Take the operands of the jump that arrives here. The first block's take the inputs.
  std::vector<Slot> parameters;
  /// Emptied on arrival: what only another path needed.
  std::vector<Slot> dead_on_entry;
  std::vector<Instruction> steps;
  /// One after a jump. Two after a branch, the first for true.
  std::vector<std::size_t> successors;
};

/// Points into its graph. A run starts at the first block.
struct Program {
  std::vector<BasicBlock> blocks;
  /// For each slot, whether its array has a buffer, which a 0-d one does not.
  std::vector<bool> holds_buffer;
  std::size_t stack_count = 0;
};

Program lay_out(const ir::Graph& graph);

}  // namespace graph::backends::interpreter
