#pragma once

#include <span>

#include "call/traced_call.h"
#include "formats/saved/model.h"

namespace graph::saved {

inline constexpr const char* kReachedIndirectly =
    "it was reached through a function that has no annotation, or that cannot be identified; annotate that function, "
    "or trace a lambda that calls it";

/// Makes a trace stand alone. `given` has, for each argument of `graph::trace`, its value if it is a tensor or a
/// number. Throws `Error`, with the line, for what needs the program that traced it.
Snapshot detach(std::unique_ptr<ir::Graph> graph, const trace::TracedCall& call, const trace::Signature& signature,
                std::span<const staging::Root> arguments, std::span<const Tensor> given,
                const staging::Definition& function);

}  // namespace graph::saved
