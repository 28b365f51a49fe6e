// The failures of a `std::function` in graph code.
#include "graph/staging/functions.hpp"

#include "core/raise.h"
#include "graph/error.hpp"
#include "trace/trace.h"

namespace graph::staging {

void fail_unfollowed_target(const char* obstacles) {
  throw_(Error(trace::Trace::current().located(detail::concatenate(
      "this calls a 'std::function' whose target cannot be followed; give it a graph function, or a function, function "
      "object or lambda that this source file can see",
      obstacles))));
}

void refuse_copy_of_target() {
  // A later call repeats the walk to see whether it can use a trace.
  if (detail::recorder == nullptr) return;
  detail::raise("this copies a 'std::function' whose target cannot be followed; take it by reference");
}

void refuse_call_from_host() {
  detail::raise("a 'std::function' that a graph function has made cannot be called by the host; make it outside");
}

}  // namespace graph::staging
