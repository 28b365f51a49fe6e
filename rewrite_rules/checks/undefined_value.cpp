#include "analysis/staging.h"
#include "checks/checks.h"

namespace graphlift {

void check_undefined_value(const Staging& staging, Refusals& refusals) {
  for (const Activation& activation : staging.activations()) {
    if (activation.unassigned_reads.empty()) continue;
    for (const Staging::Route& route : staging.routes_to(activation)) {
      for (const auto& [at, read] : activation.unassigned_reads) {
        const std::string name = "'" + read.variable->getNameAsString() + "'";
        const bool is_captured = read.condition.source == read.variable->getLocation();
        const Dependence condition = is_captured ? route.argument | read.condition : read.condition;
        refusals.refuse_through(
            Refusal::undefined_value, route.where, route.calls, at, name,
            {tensor_condition(condition.source), {read.variable->getLocation(), name + " starts empty here"}});
      }
    }
  }
}

}  // namespace graphlift
