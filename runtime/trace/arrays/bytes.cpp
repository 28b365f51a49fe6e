#include "graph/staging/bytes.hpp"

#include "trace/numbers.h"
#include "trace/trace.h"

namespace graph::staging {

Number<bool> lies_after(const void* to, const void* from, ArrayElement element) {
  trace::Trace& trace = trace::Trace::current();
  const trace::Packing* packing = trace.arrays.packing_of(element);
  if (to == nullptr || from == nullptr || packing == nullptr) return false;
  const trace::Position target = trace.arrays.position_of(to, *packing),
                        source = trace.arrays.position_of(from, *packing);
  const trace::Storage &a = *target.storage, &b = *source.storage;
  const auto is_callers = [&](const trace::Storage& each) {
    return !each.buffer && (!each.has_addresses() || trace.caller.has(each.start));
  };
  // Any two of the caller's may be one.
  const bool may_be_one =
      (is_callers(a) && is_callers(b)) || (a.buffer == b.buffer && (a.buffer || a.start == b.start));
  return may_be_one ? distance(from, to, element) > 0 : Number<bool>(false);
}

}  // namespace graph::staging
