#include "plan/plan.h"

#include <utility>

#include "plan/fusion.h"
#include "plan/lowering.h"
#include "plan/memory.h"
#include "plan/open_types.h"
#include "plan/schedule.h"

namespace graph::plan {

Plan make_plan(std::unique_ptr<ir::Graph> graph, const Options& options) {
  Plan plan;
  plan.graph = std::move(graph);
  // Lowering comes first, so that what it spells out can fuse. Lifetimes are known only once the steps are in order.
  lower(*plan.graph);
  for (const ir::Type& type : plan.graph->result_types) plan.graph->add_argument(plan.exit, type);
  settle_open_types(plan);
  fuse(plan);
  schedule(plan);
  plan_memory(plan, options);
  return plan;
}

}  // namespace graph::plan
