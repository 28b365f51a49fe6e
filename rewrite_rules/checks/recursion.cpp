#include <unordered_map>

#include "analysis/staging.h"
#include "checks/checks.h"

namespace graphlift {
namespace {

using Activations = llvm::SetVector<const Activation*>;

/// What tracing `start` gets to whatever the host values are, since it visits both sides of a staged branch.
Activations always_reached_from(const Activation* start) {
  Activations reached;
  reached.insert(start);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const auto& [edge, entry] : reached[next]->callees) {
      if (!entry.host_can_skip) reached.insert(edge.second);
    }
  }
  return reached;
}

}  // namespace

void check_recursion(const Staging& staging, Refusals& refusals) {
  std::unordered_map<const Activation*, Activations> reached_from;
  for (const Activation& caller : staging.activations()) {
    for (const auto& [edge, entry] : caller.callees) {
      const auto [call, callee] = edge;
      if (!entry.condition || entry.host_can_skip) continue;
      const auto [reached, is_new] = reached_from.try_emplace(callee);
      if (is_new) reached->second = always_reached_from(callee);
      if (!reached->second.contains(&caller)) continue;
      for (const Staging::Route& route : staging.routes_to(caller)) {
        refusals.refuse_through(Refusal::recursion, route.where, route.calls, call->at, describe(caller.function),
                                {tensor_condition(entry.condition.source)});
      }
    }
  }
}

}  // namespace graphlift
