#include "analysis/staging.h"
#include "analysis/stream_messages.h"
#include "checks/checks.h"

namespace graphlift {

void check_host_use(const Program& program, const Staging& staging, Refusals& refusals) {
  for (const Activation& activation : staging.activations()) {
    if (activation.host_uses.empty()) continue;
    for (const Staging::Route& route : staging.routes_to(activation)) {
      for (const auto& [at, use] : activation.host_uses) {
        if (is_in_stream_message(program, activation.function, at)) continue;
        std::vector<Note> notes;
        if (use.number) notes.push_back({use.number.source, "the number depends on a tensor from here on"});
        const bool passed_in = llvm::any_of(activation.staged_inputs,
                                            [&](Key input) { return input.first->getLocation() == use.number.source; });
        if (passed_in && route.argument)
          notes.push_back({route.argument.source, "the argument depends on a tensor from here on"});
        const Refusal refusal = use.callee   ? Refusal::host_function
                                : use.number ? Refusal::host_use
                                             : Refusal::host_elements;
        refusals.refuse_through(refusal, route.where, route.calls, at,
                                use.callee ? describe(use.callee) : use.role.str(), std::move(notes));
      }
    }
  }
}

}  // namespace graphlift
