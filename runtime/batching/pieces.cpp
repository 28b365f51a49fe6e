#include "batching/pieces.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "batching/batcher.h"
#include "batching/costs.h"
#include "batching/counted_loop.h"
#include "batching/items.h"
#include "batching/scalarise.h"
#include "core/parallel_for.h"
#include "graph/error.hpp"
#include "ir/copy.h"
#include "operands/sizes.h"
#include "passes/optimise.h"

namespace graph::batching {
namespace {

using namespace ops;
using autodiff::staged;
using ir::Node;
using ir::Value;
using Values = std::vector<Value*>;

constexpr double kLeastGainOfLanes = 1.5;
/// Handing a row from one thread to another must cost far less than computing it.
constexpr double kFewestCyclesForThreads = 400, kFewestCyclesToTry = 150, kFewestCyclesForByte = 8;
constexpr std::int64_t kPieceBytes = 64 * 1024;
/// Lanes for more nodes than this would take too long to compile.
constexpr std::size_t kMostNodesInLanes = 3000;
constexpr int kLargestTinyLoop = 24;
/// Several vectors for each value hide the latency of its chain.
constexpr std::int64_t kVectorsInLanes = 4;
/// A piece has this many rows for each lane, so that few trips are left with idle lanes at its end.
constexpr std::int64_t kRefills = 16;
constexpr std::int64_t kRows = 256;
/// A loop is given about a second, and at least that many trips.
constexpr double kPatience = 4e9, kFewestTrips = 1e4;

/// Makes the loops among the nodes fail a check when they take too long.
void limit_trips(ir::Graph& graph, Nodes& nodes) {
  for (Node* node : std::exchange(nodes, {})) {
    if (node->op == Op::loop) {
      ir::Region& body = node->regions.front();
      const CountedLoop counted(*node);
      const std::optional<CountedLoop::Range> range = counted.range();
      const double most = std::max(kFewestTrips, kPatience / (1 + cycles_alone(body.nodes)));
      Emitter emitter(graph, nodes, node->location);
      if (!range) {
        node->operands.push_back(emitter.value_of(constant(most, i64)));
        const Operand left = staged(graph.add_argument(body, {i64, {}}));
        Nodes own = std::exchange(body.nodes, {});
        emitter.into(body.nodes, [&] {
          emitter.add(Op::check, {emitter.value_of(map(Op::less, constant(0, i64), left))});
          Value* next = emitter.value_of(map(Op::subtract, left, constant(1, i64)));
          ir::for_each_node({{}, own}, [&](Node& jump) {
            if (jump.op == Op::repeat && jump.target == node) jump.operands.push_back(next);
          });
        });
        body.nodes.insert(body.nodes.end(), own.begin(), own.end());
      } else if (!counted.trips() && std::ranges::count(graph.body.arguments, range->bound) == 0) {
        const Operand distance = map(Op::subtract, cast(staged(range->bound), f64), cast(staged(range->start), f64));
        const Operand trips = map(Op::divide, distance, constant(range->step, f64));
        emitter.add(Op::check, {emitter.value_of(map(Op::less, trips, constant(most, f64)))});
      }
    }
    for (ir::Region& region : node->regions) limit_trips(graph, region.nodes);
    nodes.push_back(node);
  }
}

/// `rows` gets the piece's bounds and the item's other inputs.
std::unique_ptr<ir::Graph> piece_graph(const ir::Graph& item,
                                       const std::function<Values(Emitter&, Value*, Value*, const Values&)>& rows) {
  auto graph = std::make_unique<ir::Graph>();
  // The checks that come before the item are not part of it.
  graph->checks_its_sizes = false;
  Emitter emitter(*graph, graph->body.nodes, item.body.nodes.back()->location);
  Value *first = graph->add_argument(graph->body, {i64, {}}), *end = graph->add_argument(graph->body, {i64, {}});
  Values shared;
  for (const Value* input : std::span(item.body.arguments).subspan(2))
    shared.push_back(emitter.named(graph->add_argument(graph->body, input->type)));
  for (const Value* result : emitter.add(Op::finish, rows(emitter, first, end, shared)).operands)
    graph->result_types.push_back(result->type);
  return graph;
}

std::unique_ptr<ir::Graph> row_by_row(const ir::Graph& item, std::int64_t rows) {
  return piece_graph(item, [&](Emitter& emitter, Value* first, Value* end, const Values& shared) {
    const Operand count = map(Op::subtract, staged(end), staged(first));
    return emit_rows(emitter, item.result_types, rows, count, [&](const Operand& row) {
      Values inputs{emitter.value_of(map(Op::add, staged(first), row)), emitter.value_of(constant(true, boolean))};
      inputs.insert(inputs.end(), shared.begin(), shared.end());
      return ir::append_copy(emitter.graph, *emitter.out, item, inputs);
    });
  });
}

std::unique_ptr<ir::Graph> in_lanes(const ir::Graph& item, std::int64_t rows, std::int64_t lanes) {
  return piece_graph(item, [&](Emitter& emitter, Value* first, Value* end, const Values& shared) {
    const Operand all = map(Op::add, staged(first), iota(rows, i64));
    const Operand last = map(Op::subtract, staged(end), constant(1, i64));
    // Rows past the end repeat the last one, unless they would keep a lane busy.
    Batch batch{.items = rows,
                .rows = {emitter.value_of(constant(0, i64))},
                .wholes = {emitter.value_of(map(Op::minimum, all, last))},
                .lanes = lanes};
    Values inputs{batch.rows.front(), emitter.value_of(constant(true, boolean))};
    if (lanes > 0) {
      batch.rows.push_back(inputs.back());
      batch.wholes.push_back(emitter.value_of(map(Op::less_equal, all, last)));
    }
    inputs.insert(inputs.end(), shared.begin(), shared.end());
    Nodes nodes;
    const Values outputs = ir::append_copy(emitter.graph, nodes, item, inputs);
    return emit_batched(emitter, nodes, batch, outputs);
  });
}

/// Whether a masked loop lies in no other. Those that do are mostly short, like a Newton iteration in a time step.
bool has_outer_masked_loop(const Nodes& nodes, const Divergence& divergence) {
  return std::ranges::any_of(nodes, [&](const Node* node) {
    if (node->op == Op::loop) return divergence.is_masked(*node);
    return std::ranges::any_of(node->regions,
                               [&](const auto& each) { return has_outer_masked_loop(each.nodes, divergence); });
  });
}

/// The JIT runs the lanes of such a loop in registers, which is quicker still.
bool is_one_tiny_loop(const ir::Graph& scalars) {
  int loops = 0, ops = 0;
  ir::for_each_node(scalars.body, [&](const Node& node) {
    if (node.op == Op::read_memory) ops += kLargestTinyLoop;
    if (node.op != Op::loop) return;
    ++loops;
    ir::for_each_node(node.regions.front(), [&](const Node& inner) {
      if (ir::is_primitive(inner.op)) ops += is_elementwise(inner.op) ? definition(inner.op).cost : kLargestTinyLoop;
    });
  });
  return loops == 1 && ops < kLargestTinyLoop;
}

/// Whether it gives the same bits, whatever code is around it.
bool is_exact(const ir::Graph& item) {
  bool exact = true;
  ir::for_each_node(item.body, [&](const Node& node) {
    const bool may_reorder =
        node.op == Op::reduce_sum || node.op == Op::reduce_prod || definition(node.op).kind == ir::Kind::whole_tensor;
    exact &= !may_reorder || node.op == Op::concat || !is_floating(node.result()->type.dtype);
  });
  return exact;
}

std::optional<Pieces> lanes_if_quicker(const ir::Graph& item, const PieceOptions& options) {
  bool can_batch = item.stack_count == 0;
  ir::for_each_node(item.body, [&](const Node& node) {
    can_batch &= std::ranges::none_of(node.results, [](auto* x) { return is_open(x->type); });
  });
  if (options.rows && *options.rows < kFewestInLanes) return std::nullopt;
  if (!can_batch || ir::count_nodes(item.body) > kMostNodesInLanes) return std::nullopt;
  const std::unique_ptr<ir::Graph> scalars = scalarise(item);
  passes::optimise(*scalars);
  if (is_one_tiny_loop(*scalars)) return std::nullopt;
  const Nodes& nodes = scalars->body.nodes;
  const Divergence divergence(nodes, std::span(scalars->body.arguments).first(1));
  const bool is_quicker = kLeastGainOfLanes * cycles_in_lanes(nodes, divergence, options.hardware.vector_bytes) <
                          cycles_alone(item.body.nodes);
  if (!is_quicker || divergence.largest_in_masked_loop() > kLargestScalarised ||
      ir::count_nodes(scalars->body) > kMostNodesInLanes)
    return std::nullopt;

  std::int64_t largest = 1;
  std::size_t widest = 4;
  ir::for_each_node(scalars->body, [&](const Node& node) {
    for (const Value* result : node.results) {
      if (!divergence.is_batched(result)) continue;
      largest = std::max(largest, result->type.shape.elements());
      if (is_floating(result->type.dtype)) widest = std::max(widest, dtype_size(result->type.dtype));
    }
  });
  const std::int64_t lanes = kVectorsInLanes * options.hardware.vector_bytes / static_cast<std::int64_t>(widest);
  const bool refills = has_outer_masked_loop(nodes, divergence);
  std::int64_t rows = refills ? kRefills * lanes : divergence.largest_in_masked_loop() > 0 ? lanes : kRows;
  // Even a few rows make several pieces.
  while (rows > lanes &&
         (rows * largest > kPieceBytes || (options.rows && static_cast<double>(rows) * 4 > *options.rows)))
    rows /= 2;
  try {
    std::unique_ptr<ir::Graph> graph = in_lanes(*scalars, rows, refills && rows > lanes ? lanes : 0);
    if (options.gives_up) limit_trips(*graph, graph->body.nodes);
    return Pieces{std::move(graph), refills ? std::min(rows, 4 * lanes) : rows, rows, Pieces::Kind::lanes};
  } catch (const InternalError&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::int64_t row_bytes(const ir::Graph& item) {
  std::int64_t bytes = 1;
  for (const ir::Type& type : item.result_types)
    bytes += type.shape.elements() * static_cast<std::int64_t>(dtype_size(type.dtype));
  return bytes;
}

std::optional<Pieces> make_pieces(std::unique_ptr<ir::Graph> item, const PieceOptions& options) {
  const double cycles = cycles_alone(item->body.nodes);
  const std::int64_t bytes = row_bytes(*item);
  if (bytes > kPieceBytes || cycles < static_cast<double>(bytes)) return std::nullopt;
  if (std::optional<Pieces> pieces = lanes_if_quicker(*item, options)) return pieces;
  const bool is_optional = is_exact(*item);
  if (is_optional && parallel::thread_count() == 1) return std::nullopt;
  const double fewest =
      std::max(is_optional ? 0 : kFewestCyclesForThreads, kFewestCyclesForByte * static_cast<double>(bytes));
  if (!options.hardware.has_threads || cycles < std::max(fewest, kFewestCyclesToTry)) return std::nullopt;
  run_ahead(*item, {.vector_bytes = options.hardware.vector_bytes, .has_threads = false});
  if (options.gives_up) limit_trips(*item, item->body.nodes);
  const std::int64_t rows = std::min(kRows, kPieceBytes / bytes);
  return Pieces{row_by_row(*item, rows), 1, rows, is_optional ? Pieces::Kind::optional_rows : Pieces::Kind::rows};
}

}  // namespace graph::batching
