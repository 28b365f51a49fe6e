#pragma once

#include <memory>

#include "call/traced_call.h"
#include "transforms/pullback.h"

namespace graph::trace {

/// The marks for what a run gives, when eager code takes a gradient through the call.
struct CallMarks {
  /// The other results have the entries after it.
  detail::TapeMark first_result;
  /// For what is written to the caller's objects before the run's end. A gradient that gets there is an error.
  detail::TapeMark early_writes;
  /// Where the run keeps what its host calls give. Null if the gradient needs none of that.
  std::shared_ptr<autodiff::HostResults> host_results;
};

/// Puts the call that is about to run on this thread's tape, if there is one and it holds an input.
CallMarks put_on_tape(const TracedCall& traced, const Signature& signature, const staging::Definition& function);

}  // namespace graph::trace
