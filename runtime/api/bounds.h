#pragma once

#include <algorithm>
#include <limits>

#include "operands/operand.h"

namespace graph::ops {

/// A weak bound of `clip`, within the range of the integers that it is for. It would otherwise wrap around.
inline Tensor within_range(const Tensor& bound, const Tensor& x) {
  const Operand given = read(bound, "clip"), value = read(x, "clip");
  if (!given.weak || value.weak || !is_integer(dtype(given)) || dtype(given) == u64 || !is_integer(dtype(value)))
    return bound;
  const int bits = 8 * static_cast<int>(dtype_size(dtype(value)));
  const bool has_sign = is_signed_integer(dtype(value));
  const std::int64_t most = std::numeric_limits<std::int64_t>::max() >> std::max(0, 63 - bits + (has_sign ? 1 : 0));
  const Operand raised = map(Op::maximum, cast(given, i64), constant(has_sign ? -most - 1 : 0, i64));
  return result(map(Op::minimum, raised, constant(most, i64)), true);
}

}  // namespace graph::ops
