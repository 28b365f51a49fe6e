#include "trace/fallbacks.h"

#include <algorithm>
#include <utility>

#include "trace/control/scope.h"
#include "trace/hash.h"

namespace graph::trace {
namespace {

/// Each costs an attempt, so past these many all fall back together.
constexpr std::size_t kMostFallenForBranches = 24, kMostFallenForArrays = 48;
/// Tracing takes seconds when the host visits this many.
constexpr std::size_t kMostElementsOnHost = 5000;

}  // namespace

bool LearntFallbacks::stage_less() {
  if (has_staged_branch) return std::exchange(stages_branches, false);
  return staged_elements > 0 && staged_elements <= kMostElementsOnHost && std::exchange(stages_arrays, false);
}

Fallbacks::Fallbacks(Trace& trace) : trace_(trace), learnt_(trace.specialisations.fallbacks) {
  const std::size_t fallen = trace.specialisations.fallen_sites();
  learnt_.stages_branches &= fallen <= kMostFallenForBranches;
  learnt_.stages_arrays &= fallen <= kMostFallenForArrays;
  learnt_.has_staged_branch = false;
  learnt_.staged_elements = 0;
}

bool Fallbacks::has_fallen_back(std::uint64_t site) const {
  return trace_.specialisations.unrolling(site) != Unrolling::none ||
         trace_.specialisations.unrolling(site | kMayGuard) != Unrolling::none;
}

bool Fallbacks::stages_array(std::uint64_t site) const {
  return learnt_.stages_arrays && !trace_.folds_all && !has_fallen_back(site);
}

bool Fallbacks::accesses_memory(std::uint64_t site) const {
  return learnt_.accesses_memory && !trace_.specialisations.is_for_saved_graph && stages_array(site);
}

void Fallbacks::give_up(std::uint64_t site) {
  if (stages_array(site)) trace_.specialisations.unroll(site, Unrolling::whole);
}

Scalar Fallbacks::decide_branch(const Scalar& condition, std::uint64_t identity) {
  const std::uint64_t site = site_of(mix(mix(trace_.calls.innermost().path, trace_.location().line), identity));
  if (!learnt_.stages_branches || has_fallen_back(site)) return {condition.type, staging::demand(condition)};
  learnt_.has_staged_branch = true;
  Scalar staged = condition;
  staged.origin = origin_of(site, /*may_guard=*/true);
  return staged;
}

void Fallbacks::require_reached() {
  for (const Scope* scope : trace_.control.scopes) {
    if (scope->staged && may_guard(scope->control))
      trace_.specialisations.unroll(scope->control.loop, Unrolling::whole);
  }
}

bool Fallbacks::may_be_guarded() const {
  return std::ranges::any_of(trace_.control.scopes,
                             [](const Scope* scope) { return scope->staged && may_guard(scope->control); });
}

void Fallbacks::note_recursion() {
  for (const Scope* scope : trace_.control.scopes) {
    if (!scope->staged || !can_fall_back(scope->control)) continue;
    if (learnt_.has_staged_branch && std::exchange(learnt_.stages_branches, false)) throw Restart{};
    trace_.specialisations.unroll(scope->control.loop, Unrolling::whole);
  }
}

}  // namespace graph::trace
