#include "trace/transforms/aside.h"

#include <algorithm>

#include "ir/copy.h"
#include "trace/control/branches.h"

namespace graph::trace {

Aside trace_aside(Trace& trace, const std::function<std::vector<ops::Operand>()>& code) {
  Aside aside;
  ir::Region* region = nullptr;
  const auto arm = [&]() -> bool {
    region = trace.region;
    const std::size_t mark = trace.memory.mark();
    const std::uint64_t start = trace.memory.tick();
    for (const ops::Operand& output : code()) aside.outputs.push_back(trace.value_in(*trace.region, output));
    aside.nodes = region->nodes;
    aside.ends = true;
    aside.is_pure = trace.region == region && trace.memory.changes(mark, start).empty();
    staging::end_path();
  };
  ir::Value* never = trace.value_in(*trace.region, ops::constant(false, boolean));
  const ir::Location location = trace.location();
  branch(trace, {staging::number_type<bool>(), 0, never, kTensorOrigin}, arm, [] { return false; });
  trace.location() = location;
  region->nodes = {trace.graph->make_node(ir::Op::unreachable, {}, location)};
  return aside;
}

std::unique_ptr<ir::Graph> graph_of(const Aside& aside, std::vector<ir::Value*>& inputs, ir::Location location) {
  std::vector used = aside.outputs;
  used.insert(used.end(), inputs.begin(), inputs.end());
  const std::vector given = inputs;
  for (ir::Value* free : ir::free_values(aside.nodes, used)) {
    if (std::ranges::count(given, free) == 0) inputs.push_back(free);
  }
  return ir::extract(aside.nodes, inputs, aside.outputs, location);
}

}  // namespace graph::trace
