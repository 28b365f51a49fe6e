#include "plan/plan.h"

#include <algorithm>
#include <utility>

#include "graph/error.hpp"
#include "passes/inline_decompositions.h"
#include "plan/fusion.h"
#include "plan/lowering.h"
#include "plan/memory.h"
#include "plan/naming.h"
#include "plan/schedule.h"

namespace graph::plan {

std::int64_t elements(const ir::Value* value) {
  if (is_open(value)) throw InternalError("the elements of an open type are counted");
  return value->type.shape.elements();
}

Sizes Plan::shape(const ir::Value* value) const {
  return is_open(value) ? (*this)[value].shape : Sizes(value->type.shape.begin(), value->type.shape.end());
}

Size Plan::count(const ir::Value* value) const {
  return is_open(value) ? product_of((*this)[value].shape) : Size(value->type.shape.elements());
}

double Plan::typical_count(const ir::Value* value) const {
  return std::min(count(value).typical(),
                  static_cast<double>((*this)[value].most_elements.value_or(detail::kMaxElements)));
}

Plan make_plan(std::unique_ptr<ir::Graph> graph, const Options& options) {
  Plan plan;
  plan.graph = std::move(graph);
  // Lowering comes first, so that what it spells out can fuse. Lifetimes are known only once the steps are in order.
  passes::spell_out_einsums(*plan.graph);
  lower(*plan.graph);
  for (const ir::Type& type : plan.graph->result_types) plan.graph->add_argument(plan.exit, type);
  name_sizes(plan);
  fuse(plan, options);
  schedule(plan, options);
  plan_memory(plan, options);
  return plan;
}

}  // namespace graph::plan
