#include "trace/objects/layout.h"

#include "trace/trace.h"

namespace graph::trace {

Layout::Layout(const staging::Object& object) {
  object.walk(*this);
  if (detail::recorder == nullptr) return;
  Trace& trace = Trace::current();
  if (!trace.caller.read(object, Depth::whole)) return;
  for (const Leaf& leaf : leaves) trace.states.cell_at(leaf);
}

}  // namespace graph::trace
