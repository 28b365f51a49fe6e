// A gradient inside a graph. Its function has been traced into the current region, just after the aliases.
#include <algorithm>
#include <array>

#include "graph/error.hpp"
#include "operands/operand.h"
#include "trace/trace.h"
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
  const auto last_alias = std::find(region->nodes.rbegin(), region->nodes.rend(), aliases.back().staged->node);
  if (last_alias == region->nodes.rend()) throw InternalError("a differentiated function ended in another region");
  const auto first = static_cast<std::size_t>(region->nodes.rend() - last_alias);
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
