#pragma once

#include <memory>
#include <span>

#include "call/traced_call.h"

namespace graph::trace {

/// Takes the trace of this thread's next call of a graph function, in place of running it.
class Capture {
 public:
  virtual ~Capture() = default;
  virtual void take(std::unique_ptr<ir::Graph> graph, const TracedCall& call, const Signature& signature,
                    std::span<const staging::Root> arguments, const staging::Definition& function) = 0;
};

extern constinit thread_local Capture* capture [[gnu::tls_model("initial-exec")]];

}  // namespace graph::trace
