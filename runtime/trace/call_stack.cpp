#include "trace/call_stack.h"

#include "core/raise.h"

namespace graph::trace {

using detail::concatenate;

std::string CallStack::callers() const {
  constexpr std::size_t kShown = 10;
  std::string chain;
  // The first activation is the dispatch, and the last is where the message points.
  for (std::size_t i = activations.size() - 1; i-- > 1;) {
    if (activations.size() - i > kShown + 1 && i > 1) {
      chain += "\n  ...";
      i = 1;
    }
    chain += concatenate("\n  called from ", activations[i].location.file, ':', activations[i].location.line, " in ",
                         activations[i].function);
  }
  return chain;
}

std::string CallStack::located(const ir::Location& at, const std::string& message) const {
  return concatenate(at.file, ':', at.line, ": ", message, callers());
}

}  // namespace graph::trace
