// A gradient inside a graph. Its function has been traced into the current region, just after the aliases.
#include <array>

#include "operands/operand.h"
#include "trace/trace.h"
#include "trace/transforms/jacobian.h"
#include "transforms/reverse.h"

namespace graph::trace {

Contents Trace::alias(const Contents& x, bool stops_gradient) {
  std::vector operands{value_in(*region, x)};
  for (const ir::Dim size : ops::shape(x)) {
    if (size.is_open()) operands.push_back(size.name());
  }
  ir::Value* same = ir::add_primitive(*graph, region->nodes, ir::Op::reshape, std::move(operands),
                                      {.shape = ops::type(x).shape}, location());
  same->node->stops_gradient = stops_gradient;
  return with_traits({{}, same}, traits_of(x));
}

std::vector<Contents> Trace::gradients(const Contents& loss, std::span<const Contents> aliases) {
  const std::array outputs{value_in(*region, loss)}, cotangents{value_in(*region, ops::constant(1, ops::dtype(loss)))};
  const std::size_t first = position_after(*this, aliases.back().staged);
  std::vector<ir::Value*> inputs;
  for (const Contents& each : aliases) inputs.push_back(each.staged);
  std::vector<Contents> found;
  for (ir::Value* cotangent :
       autodiff::append_backward_pass(*graph, *region, first, inputs, outputs, cotangents, location())) {
    found.push_back({{}, cotangent});
  }
  return found;
}

}  // namespace graph::trace
