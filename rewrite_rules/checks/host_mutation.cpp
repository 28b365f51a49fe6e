#include "analysis/staging.h"
#include "checks/checks.h"

namespace graphlift {

void check_host_mutation(const Staging& staging, Refusals& refusals) {
  for (const Activation& activation : staging.activations()) {
    if (activation.staged_mutations.empty()) continue;
    for (const Staging::Route& route : staging.routes_to(activation)) {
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
