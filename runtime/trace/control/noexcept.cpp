#include <utility>
#include <vector>

#include "graph/staging/noexcept.hpp"
#include "trace/trace.h"

namespace graph::staging {

struct Noexcept::Outside {
  trace::Trace& trace;
  bool is_noexcept;
  /// No exception gets as far as the callers' destructors.
  std::vector<trace::Cleanup> cleanups;
};

Noexcept::Noexcept() {
  trace::Trace& trace = trace::Trace::current();
  outside_ =
      new Outside{trace, std::exchange(trace.calls.is_noexcept, true), std::exchange(trace.control.cleanups, {})};
}

Noexcept::~Noexcept() {
  outside_->trace.calls.is_noexcept = outside_->is_noexcept;
  outside_->trace.control.cleanups = std::move(outside_->cleanups);
  delete outside_;
}

}  // namespace graph::staging
