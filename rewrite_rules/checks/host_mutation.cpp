#include "analysis/staging.h"
#include "checks/checks.h"

namespace graphlift {

void check_host_mutation(const Staging& staging, Refusals& refusals) {
  for (const Activation& activation : staging.activations()) {
    if (activation.staged_mutations.empty() && activation.staged_insertions.empty()) continue;
    for (const Staging::Route& route : staging.routes_to(activation)) {
      for (const auto& [at, insertion] : activation.staged_insertions) {
        refusals.refuse_through(Refusal::host_mutation, route.where, route.calls, at,
                                "'" + insertion.first->getNameAsString() + "'",
                                {tensor_condition(insertion.second.source)});
      }
      for (const auto& [write, condition] : activation.staged_mutations) {
        std::vector<const Call*> calls = route.calls;
        llvm::append_range(calls, write->calls());
        refusals.refuse_through(Refusal::host_mutation, route.where, std::move(calls), write->innermost().at,
                                write->target(), {tensor_condition(condition.source)});
      }
    }
  }
}

}  // namespace graphlift
