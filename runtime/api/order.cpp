// Ops that run along an axis in order, or reorder it.
#include "api/place.h"
#include "graph/ops.hpp"
#include "kernels/sort.h"
#include "operands/direct.h"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

struct Lines {
  Lines(const char* op, const Tensor& tensor, std::int64_t user_axis)
      : x(read(tensor, op)), axis(detail::resolve_axis(op, user_axis, shape(x))) {}

  Tensor picked(const Operand& order) const {
    return result(apply(Op::gather_along, {.axis = axis}, x, order), x.weak);
  }

  Operand x;
  int axis;
};

}  // namespace

Tensor cumsum(const Tensor& x, HostInt axis) {
  if (is_split(x)) return by_case(cumsum, x, axis);
  const Lines lines("cumsum", x, axis);
  return result(along(Op::cumsum, as_count(lines.x), lines.axis), lines.x.weak);
}

Tensor flip(const Tensor& x, HostInt axis) {
  if (is_split(x)) return by_case(flip, x, axis);
  const Lines lines("flip", x, axis);
  return result(along(Op::flip, lines.x, lines.axis), lines.x.weak);
}

Tensor sort(const Tensor& x, HostInt axis) {
  if (is_split(x)) return by_case(sort, x, axis);
  const Lines lines("sort", x, axis);
  require_real("sort", lines.x);
  return lines.picked(along(Op::argsort, lines.x, lines.axis));
}

Tensor argsort(const Tensor& x, HostInt axis) {
  if (is_split(x)) return by_case(argsort, x, axis);
  const Lines lines("argsort", x, axis);
  return result(along(Op::argsort, lines.x, lines.axis), false);
}

std::pair<Tensor, Tensor> top_k(const Tensor& x, HostInt k, HostInt axis) {
  if (is_split(x)) {
    std::pair<Tensor, Tensor> top;
    for_each_case([&](const Tensor& each) { top = top_k(each, k, axis); }, x);
    return top;
  }
  const Lines lines("top_k", x, axis);
  require_real("top_k", lines.x);
  const Dims whole = shape(lines.x);
  const Dim size = whole[lines.axis], kept = std::max<std::int64_t>(k, 0);
  require_sizes(k < 0 ? constant(false, boolean) : is_at_most(kept, size), "top_k: cannot take ", k, " from axis ",
                lines.axis, " of shape ", whole);
  if (is_plainly_eager() && kernels::is_worth_selecting(kept.fixed(), size.fixed())) {
    static const Op kOp = ir::op_named("arg_top_k");
    const Operand order = apply(kOp, {.axis = lines.axis, .axes = {kept.fixed(), 1}}, lines.x);
    return {lines.picked(order), result(order, false)};
  }
  // Sorting the reversed lines and reading the end backwards keeps ties in their order.
  const Operand reversed_order = along(Op::argsort, along(Op::flip, lines.x, lines.axis), lines.axis);
  const Operand largest = read_part(
      reversed_order, {IndexStep::Kind::window, whole, lines.axis, value_of(combined(Op::subtract, size, kept)), kept});
  const Operand order =
      map(Op::subtract, value_of(combined(Op::subtract, size, 1)), along(Op::flip, largest, lines.axis));
  return {lines.picked(order), result(order, false)};
}

}  // namespace graph
