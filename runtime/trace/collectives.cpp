// The public collectives: performed now, or added to the graph that is being traced.
#include "trace/collectives.h"

#include <xxhash.h>

#include <exception>
#include <utility>

#include "backends/world.h"
#include "graph/distributed.hpp"
#include "operands/promote.h"
#include "operands/splits.h"
#include "primitives/collectives.h"
#include "trace/control/branches.h"

namespace graph::trace {
namespace {

using namespace ops;
using ir::Collective;
using Operands = std::vector<Operand>;

Operand is_rank(const Operand& peer, int rank) { return map(Op::equal, peer, constant(rank, i64)); }

void require_peers(const Collective& collective, const Operands& peers) {
  const std::string_view name = name_of(collective.kind);
  const int lowest = collective.kind == Collective::Kind::send_receive ? -1 : 0, own = backends::world().rank;
  for (const Operand& peer : peers) {
    require(
        both(map(Op::less_equal, constant(lowest, i64), peer), map(Op::less, peer, constant(collective.ranks, i64))),
        name, ": there is no rank ", peer, " in a job of ", collective.ranks);
  }
  if (collective.kind != Collective::Kind::send_receive) return;
  require(map(Op::equal, is_rank(peers[0], own), is_rank(peers[1], own)), name, ": rank ", own,
          " can only both send to itself and receive from itself");
}

Operand as_sent(Collective::Kind kind, const Tensor& tensor) {
  const char* name = name_of(kind);
  const Operand x = read(tensor, name);
  if (kind == Collective::Kind::all_max || kind == Collective::Kind::all_min) require_real(name, x);
  return kind == Collective::Kind::all_sum && dtype(x) == boolean ? with_weakness(as_count(x), x.weak) : x;
}

/// Plain ops, so a job of one process loses no fusion and no device.
Operands alone(Collective::Kind kind, Operands tensors, const Operands& peers) {
  for (Operand& x : tensors) {
    if (kind == Collective::Kind::all_gather) x = insert_axis(x, 0);
    if (kind == Collective::Kind::send_receive) x = select(is_rank(peers[1], 0), x, constant(0, dtype(x)));
  }
  return tensors;
}

/// A failure is thrown as the user's own exceptions are, after destructors and with the writes so far.
Operands in_graph(Trace& trace, const Collective& collective, const Operands& operands) {
  std::vector<ir::Value*> values;
  for (const Operand& operand : operands) values.push_back(trace.value_in(*trace.region, operand));
  ir::Node& node =
      ir::add_collective(*trace.graph, trace.region->nodes, values, collective.attributes(), collective.location);
  Operands results;
  for (ir::Value* value : node.results) results.push_back(beside({{}, value}, operands[results.size()]));
  const auto rethrow = []() -> bool {
    staging::fail([] {
      const std::exception_ptr exception = std::move(exceptions_under_way.back());
      exceptions_under_way.pop_back();
      std::rethrow_exception(exception);
    });
  };
  branch(trace, {staging::number_type<bool>(), 0, trace.graph->add_result(node, {boolean, {}}), kTensorOrigin}, rethrow,
         [] { return false; });
  return results;
}

std::vector<Tensor> results_of(const Collective& collective, std::span<const Tensor> leaves, const Operands& peers) {
  Operands operands;
  for (const Tensor& leaf : leaves) operands.push_back(as_sent(collective.kind, leaf));
  Operands found;
  if (collective.ranks == 1) {
    found = alone(collective.kind, operands, peers);
  } else {
    operands.insert(operands.end(), peers.begin(), peers.end());
    found = detail::recorder != nullptr ? in_graph(Trace::current(), collective, operands)
                                        : communicate(collective, operands);
  }
  std::vector<Tensor> results;
  for (std::size_t i = 0; i < found.size(); ++i) results.push_back(result(found[i], operands[i].weak));
  return results;
}

void require_run(const Trace& trace, std::string_view name) {
  if (trace.specialisations.is_for_saved_graph) raise(name, ": a graph with a collective cannot be saved or exported");
  if (trace.trace_time.is_running)
    raise(name, ": a collective cannot run in trace_time, since ranks trace on their own");
  if (trace.folds_all)
    raise(name, ": a collective cannot initialise a static local; initialise it outside the function");
}

}  // namespace

void run_collective(const ir::Node& node, std::span<const ir::Array> operands, std::span<ir::Array> results) {
  try {
    ir::perform_collective(node, operands, results);
  } catch (const Error&) {
    if (!ir::reports_failure(node)) throw;
    exceptions_under_way.push_back(std::current_exception());
    for (std::size_t i = 0; i + 1 < results.size(); ++i)
      results[i] = {operands[i].dtype(), Collective::of(node.attributes).result_shape(operands[i].shape())};
    results.back() = ir::Array::scalar(true);
  }
}

}  // namespace graph::trace

namespace graph::distributed {

int rank() { return backends::world().rank; }

int size() { return backends::world().size; }

void detail::use_communicator(const void* communicator, std::size_t bytes) {
  backends::use_communicator({static_cast<const std::byte*>(communicator), bytes});
}

void detail::communicate(Operation operation, const graph::detail::Leaves& leaves, std::initializer_list<Tensor> peers,
                         CallSite site) {
  using namespace trace;
  static_assert(static_cast<int>(Operation::send_receive) == static_cast<int>(Collective::Kind::send_receive));
  Collective collective{static_cast<Collective::Kind>(operation),
                        size(),
                        XXH3_64bits(leaves.structure.data(), leaves.structure.size()),
                        false,
                        {site.file, site.line}};
  if (graph::detail::recorder != nullptr) {
    require_run(Trace::current(), name_of(collective.kind));
    collective.location = Trace::current().location();
  }
  Operands ranks;
  for (const Tensor& peer : peers) ranks.push_back(read_as(peer, name_of(collective.kind), i64));
  require_peers(collective, ranks);
  if (std::ranges::none_of(leaves.tensors, [](const Tensor* leaf) { return is_split(*leaf); }))
    return leaves.assign(results_of(collective, leaves.values(), ranks));
  splits().for_each_case(std::vector<const Tensor*>(leaves.tensors.begin(), leaves.tensors.end()),
                         [&](std::span<const Tensor> cases) { leaves.assign(results_of(collective, cases, ranks)); });
}

}  // namespace graph::distributed
