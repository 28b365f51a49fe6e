#include "passes/optimise.h"

#include <array>

#include "ir/verifier.h"
#include "passes/decide_conditions.h"
#include "passes/flatten_regions.h"
#include "passes/fold.h"
#include "passes/forward_values.h"
#include "passes/hoist_invariants.h"
#include "passes/inline_decompositions.h"
#include "passes/merge_subexpressions.h"
#include "passes/pool_constants.h"
#include "passes/remove_dead_code.h"
#include "passes/simplify.h"
#include "passes/thread_jumps.h"

namespace graph::passes {
namespace {

/// Each pass feeds the others, so they run in rounds. The bound keeps the time linear; two or three usually settle it.
constexpr int kMaxRounds = 6;

constexpr std::array kRound{
    // Values first. Folding leaves the constants that the identities look for.
    fold,
    simplify,
    // Equal values must be one value before anything below can see that they are equal.
    pool_constants,
    merge_subexpressions,
    decide_conditions,
    forward_values,
    // Dead nodes hide empty arms, and jumps that follow a node directly.
    remove_dead_code,
    // Threading leaves blocks and arms for flattening to remove.
    thread_jumps,
    flatten_regions,
    // Last, when carries that never change are gone and conditions that always hold no longer guard anything.
    hoist_invariants,
};

}  // namespace

void optimise(ir::Graph& graph, bool keeps_einsums) {
  ir::verify(graph);
  inline_decompositions(graph);
  if (!keeps_einsums) spell_out_einsums(graph);
  bool changed = true;
  for (int round = 0; changed && round < kMaxRounds; ++round) {
    changed = false;
    for (const auto pass : kRound) changed |= pass(graph);
  }
  if (changed) {
    pool_constants(graph);
    remove_dead_code(graph);
  }
  ir::verify(graph);
}

}  // namespace graph::passes
