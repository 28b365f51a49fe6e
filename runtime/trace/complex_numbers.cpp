// The functions of complex numbers, which the `libm` primitive computes one part at a time.
#include <vector>

#include "graph/ops.hpp"
#include "graph/staging/types/complex.hpp"
#include "operands/complex.h"
#include "trace/numbers.h"
#include "trace/trace.h"

namespace graph::staging {

Scalar compute_part(const char* function, std::initializer_list<Scalar> parts) {
  std::vector<detail::Contents> operands;
  Origin origin;
  for (const Scalar& part : parts) {
    operands.push_back(trace::state_of(part).contents);
    origin = trace::join(origin, part.origin);
  }
  const detail::Contents result = trace::Trace::current().apply(ir::Op::libm, operands, {.function = function});
  return trace::scalar_of(trace::State::of(result, origin), parts.begin()->type);
}

Tensor weak_tensor(const Scalar& real, const Scalar& imag) {
  return ops::result(ops::from_parts(trace::state_of(real).contents, trace::state_of(imag).contents), true);
}

Tensor from_pairs(const Tensor& parts) {
  const Tensor pairs = reshape(parts, {-1, 2});
  return ops::result(ops::from_parts(detail::read(pairs.at(1, 0)), detail::read(pairs.at(1, 1))), false);
}

}  // namespace graph::staging
