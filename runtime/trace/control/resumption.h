// Turns the inner calls of a recursion into trips of its loop.
#pragma once

#include <unordered_set>

#include "ir/graph.h"

namespace graph::trace {

/// A loop whose body is that of a recursive function. An inner call is a branch, which is always taken: its first
/// region starts the next trip with the call's arguments. Its second stands for the call's return, and takes what the
/// call has changed from the loop's arguments.
struct RecursiveLoop {
  ir::Node* node = nullptr;
  /// An argument: 0 for a trip that starts a call, and else the label of the call that has just returned.
  ir::Value* label = nullptr;
  std::size_t labels = 0;  ///< The stack of those.
  /// How many nodes at the start of the body only measure its arguments.
  std::size_t head = 0;
  std::unordered_set<const ir::Node*> calls{};
  /// The blocks that give an argument of the trip in which a call returns.
  std::unordered_set<const ir::Node*> arrivals{};
};

/// Has each call push its label and the values that are used after it. A trip with that label pops them, and runs a
/// copy of all that follows the call.
void add_resumptions(ir::Graph& graph, const RecursiveLoop& loop);

}  // namespace graph::trace
