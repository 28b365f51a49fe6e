#include "graph/gradients.hpp"

#include "operands/splits.h"

namespace graph {

Tensor stop_gradient(const Tensor& x) {
  if (ops::is_split(x)) return ops::by_case(stop_gradient, x);
  return detail::make_tensor(ops::without_gradient(detail::read(x, "stop_gradient")));
}

}  // namespace graph
