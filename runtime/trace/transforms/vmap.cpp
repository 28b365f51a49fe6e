// `vmap` means a loop. Eager code runs that, and so does a graph whose items cannot run together.
#include <algorithm>

#include "api/place.h"
#include "batching/items.h"
#include "graph/list.hpp"
#include "graph/ops.hpp"
#include "graph/range.hpp"
#include "graph/transforms.hpp"
#include "operands/splits.h"
#include "trace/control/branches.h"
#include "trace/transforms/aside.h"
#include "trace/transforms/differentiation.h"

namespace graph::detail {
namespace {

using namespace ops;
using Tensors = std::vector<Tensor>;

Dim count_items(const Tensors& arguments) {
  if (arguments.empty()) raise("vmap: the arguments hold no tensor to take the items from");
  const Dims first = read_shape(arguments.front(), "vmap");
  Dim items = first.empty() ? 0 : first.front();
  for (const Tensor& argument : arguments) {
    const Dims own = read_shape(argument, "vmap");
    if (own.empty()) raise("vmap: an argument of shape [] has no rows; capture what all items share");
    require_sizes(are_equal(own.front(), items), "vmap: shapes ", first, " and ", own,
                  " differ in their numbers of items");
    if (!is_open(own.front())) items = own.front();
  }
  require_sizes(is_less(0, items), "vmap: there are no items in shape ", first);
  return items;
}

Tensors rows_at(const Tensors& arguments, const Tensor& position) {
  Tensors rows;
  rows.reserve(arguments.size());
  for (const Tensor& argument : arguments) rows.push_back(argument[position]);
  return rows;
}

Tensors eagerly(const Tensors& arguments, ItemFunction& function, std::int64_t items) {
  std::vector<Tensors> columns;
  Leaves first;
  for (std::int64_t i = 0; i < items; ++i) {
    LeafValues result = function.run(rows_at(arguments, i));
    if (i == 0) first.structure = result.structure;
    first.require_structure("vmap", "an item's result", result.structure);
    columns.resize(result.tensors.size());
    for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) columns[leaf].push_back(std::move(result.tensors[leaf]));
  }
  Tensors results;
  for (const Tensors& column : columns) results.push_back(stack(column));
  return results;
}

Tensors in_staged_loop(const Tensors& arguments, ItemFunction& function, Dim items, std::size_t leaves) {
  std::vector<TensorList> columns(leaves);
  const int line = trace::Trace::current().location().line;
  constexpr int kAfterTheLinesOwnLoops = 1 << 10;
  staging::loop_over({line, kAfterTheLinesOwnLoops}, range(result(value_of(items), false)),
                     [&](const Tensor& position) {
                       const LeafValues found = function.run(rows_at(arguments, position));
                       staging::line(line);
                       for (std::size_t leaf = 0; leaf < leaves; ++leaf)
                         columns[leaf].push_back(found.tensors.at(leaf));
                       return false;
                     });
  const auto with_all_rows = [&](const Tensor& each) {
    const Operand rows = read(each);
    return result(resize(rows, with_dimension(shape(rows), 0, items)), rows.weak);
  };
  Tensors results;
  for (const TensorList& column : columns) {
    const Tensor stacked = stack(column);
    results.push_back(is_split(stacked) ? map_cases(stacked, with_all_rows) : with_all_rows(stacked));
  }
  return results;
}

/// What one item gives for a tensor whose dtype may depend on its path: the value in each dtype, and then which it has.
void add_cases(const Split& split, std::vector<Operand>& outputs) {
  for (const Operand& each : split.cases) {
    outputs.push_back(split.cases.size() == 1 ? each : unified(split, dtype(each), shape(each)));
  }
  if (split.cases.size() > 1) outputs.push_back(split.tag);
}

/// The items are stacked in the highest dtype that any has.
Tensor stacked_cases(const Split& split, std::span<ir::Value* const>& outputs, DevicePlacement of_rows) {
  Split all;
  for (const Operand& each : split.cases) {
    all.cases.push_back(with_traits({{}, outputs.front()}, traits_of(each)));
    // An item's scalar follows other tensors, but a row of them has a device.
    if (devices_in_use() && !is_firm(placement_of(each))) all.cases.back().placement = of_rows;
    outputs = outputs.subspan(1);
  }
  if (all.cases.size() == 1) return make_tensor(all.cases.front());
  all.tag = along(Op::reduce_max, {{}, outputs.front()}, 0);
  outputs = outputs.subspan(1);
  return splits().make(std::move(all));
}

Tensors traced(const Tensors& arguments, ItemFunction& function, Dim items) {
  trace::Trace& trace = trace::Trace::current();
  std::vector<ir::Value*> wholes, inputs;
  Tensors rows;
  for (const Tensor& argument : arguments) {
    const Operand given = read(argument), whole = conformed(given, with_dimension(shape(given), 0, items));
    wholes.push_back(trace.value_in(*trace.region, whole));
    const Operand first = read_part(whole, {IndexStep::Kind::position, shape(whole), 0, constant(0, i64)});
    const Operand row = trace.alias(first, /*stops_gradient=*/false);
    inputs.push_back(row.staged);
    rows.push_back(make_tensor(row));
  }
  std::vector<Split> leaves;
  const trace::Aside item = trace::trace_aside(trace, [&] {
    std::vector<Operand> outputs;
    for (const Tensor& leaf : function.run(rows).tensors) add_cases(leaves.emplace_back(splits().read(leaf)), outputs);
    return outputs;
  });
  if (!item.ends) {
    function.run(rows);
    staging::end_path();
  }
  if (item.is_pure && std::ranges::all_of(leaves, has_one_shape)) {
    const std::unique_ptr<ir::Graph> graph = trace::graph_of(item, inputs, trace.location());
    std::optional<std::vector<ir::Value*>> batched;
    {
      autodiff::Emitter emitter(*trace.graph, trace.region->nodes, trace.location());
      // A loop's backward pass depends on its forward one, so neither could run ahead.
      const bool needs_masks = trace::is_in_gradient() || devices_in_use();
      batched =
          batching::emit_items(emitter, *graph, wholes, std::span(inputs).subspan(wholes.size()), items, needs_masks);
    }
    if (batched) {
      std::span<ir::Value* const> outputs = *batched;
      Tensors results;
      for (const Split& leaf : leaves)
        results.push_back(stacked_cases(leaf, outputs, placement_of(read(arguments.front()))));
      return results;
    }
  }
  return in_staged_loop(arguments, function, items, leaves.size());
}

}  // namespace

std::vector<Tensor> map_items(const std::vector<Tensor>& arguments, ItemFunction& function) {
  const Dim items = count_items(arguments);
  return recorder != nullptr ? traced(arguments, function, items) : eagerly(arguments, function, items.fixed());
}

}  // namespace graph::detail
