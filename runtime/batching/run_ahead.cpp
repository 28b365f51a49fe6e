#include "batching/run_ahead.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "batching/independent_work.h"
#include "batching/pieces.h"
#include "ir/copy.h"
#include "operands/sizes.h"
#include "passes/optimise.h"
#include "passes/replacements.h"
#include "primitives/emitter.h"

namespace graph::batching {
namespace {

using namespace ops;
using autodiff::Emitter;
using autodiff::Nodes;
using autodiff::staged;
using ir::Node;
using ir::Value;
using Values = std::vector<Value*>;

/// Looking a row up takes about a fifth of this.
constexpr double kFewestCycles = 60;
/// A map has to spare this much. Threads need more, unless the map runs once and the guess at its cost may be far out.
constexpr double kCyclesOfMap = 8000, kCyclesOfThreads = 40000;
constexpr std::int64_t kMostRows = 32768, kTableBytes = 1 << 20;
constexpr std::int64_t kPiecesOfMap = 32;
constexpr int kMostMaps = 16;

Operand integer(std::int64_t number) { return constant(number, i64); }

Operand all_hold(std::span<const Condition> conditions) {
  Operand all = constant(true, boolean);
  for (const auto [value, holds] : conditions)
    all = map(Op::bit_and, all, holds ? staged(value) : map(Op::bit_not, staged(value)));
  return all;
}

Values zeros_like(Emitter& emitter, const Values& models) {
  Values zeros;
  for (const Value* model : models) zeros.push_back(emitter.value_of(filled(0, model->type.dtype, model->type.shape)));
  return zeros;
}

Operand have_same_bits(Operand a, Operand b) {
  if (is_complex(dtype(a)))
    return map(Op::bit_and, have_same_bits(map(Op::real, a), map(Op::real, b)),
               have_same_bits(map(Op::imag, a), map(Op::imag, b)));
  for (Operand* each : {&a, &b}) {
    if (is_floating(dtype(*each))) *each = apply(Op::bitcast, {.dtype = i64}, cast(*each, f64));
  }
  return rank(a) == 0 ? map(Op::equal, a, b) : reduce_all(Op::reduce_min, map(Op::equal, a, b));
}

/// Puts the work into a block from which no jump escapes, and returns that. The jumps follow it.
Node& enclose(ir::Graph& graph, const IndependentWork& work, ir::Location location) {
  Nodes& nodes = work.region->nodes;
  Nodes later = work.after;
  later.insert(later.end(), nodes.begin() + static_cast<std::ptrdiff_t>(work.end), nodes.end());
  nodes.resize(work.begin);
  nodes.insert(nodes.end(), work.before.begin(), work.before.end());
  Emitter emitter(graph, nodes, location);

  const Values outside = ir::free_values(work.nodes, {});
  Nodes escapes;
  Values given = work.outputs;
  for (const Node* node : work.nodes) std::ranges::copy(escapes_of(*node), std::back_inserter(escapes));
  for (const Node* jump : escapes) {
    for (Value* x : jump->operands) {
      if (std::ranges::count(outside, x) + std::ranges::count(given, x) == 0) given.push_back(x);
    }
  }
  Node& block = emitter.add(Op::block);
  Nodes& inside = block.regions.front().nodes;
  Values zeros, ways;
  emitter.into(inside, [&] {
    zeros = zeros_like(emitter, given);
    while (ways.size() <= escapes.size()) ways.push_back(emitter.value_of(constant(ways.size(), i32)));
  });
  passes::Replacements replacements;
  for (const Value* x : given) replacements.add(x, graph.add_result(block, x->type));
  if (!escapes.empty()) graph.add_result(block, {i32, {}});
  const auto leaving = [&](const Values& defined, std::size_t way) {
    Values operands = zeros;
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (std::ranges::count(defined, given[i]) > 0) operands[i] = given[i];
    }
    if (!escapes.empty()) operands.push_back(ways[way]);
    return operands;
  };
  inside.insert(inside.end(), work.nodes.begin(), work.nodes.end());
  emitter.into(inside, [&] { emitter.jump(Op::leave, block, leaving(work.outputs, escapes.size())); });
  for (std::size_t way = 0; way < escapes.size(); ++way) {
    Node& jump = *escapes[way];
    emitter.when(map(Op::equal, staged(block.results.back()), constant(way, i32)), [&] {
      Node& onward = emitter.add(jump.op, jump.operands);
      onward.target = jump.target;
      replacements.apply(onward);
    });
    jump.operands = leaving(jump.operands, way);
    jump.op = Op::leave;
    jump.target = &block;
  }
  ir::for_each_node({{}, later}, [&](Node& node) { replacements.apply(node); });
  nodes.insert(nodes.end(), later.begin(), later.end());
  return block;
}

/// Turns a map of one piece into a block.
void inline_map(ir::Graph& graph, Node& mapped) {
  const std::shared_ptr<const ir::Callee> callee = std::exchange(mapped.callee, nullptr);
  Values inputs = std::exchange(mapped.operands, {});
  mapped.op = Op::block;
  Emitter emitter(graph, mapped.regions.emplace_back().nodes, mapped.location);
  Value* count = inputs.front();
  inputs.erase(inputs.begin());
  inputs[0] = emitter.value_of(integer(0));
  inputs[1] = count;
  Node& failed = emitter.add(Op::block);
  Nodes& nodes = failed.regions.front().nodes;
  emitter.into(nodes, [&] {
    emitter.add(Op::check, {emitter.value_of(map(Op::less, integer(0), staged(count)))});
    Values results = ir::append_copy(graph, nodes, *callee->body, inputs);
    results.insert(results.begin(), count);
    emitter.jump(Op::leave, mapped, results);
  });
  ir::for_each_node(failed.regions.front(), [&](Node& node) {
    if (node.op != Op::check) return;
    node.op = Op::branch;
    node.regions.resize(2);
    emitter.into(node.regions[0].nodes, [&] { emitter.jump(Op::leave, node); });
    emitter.into(node.regions[1].nodes, [&] { emitter.jump(Op::leave, failed); });
  });
  emitter.jump(Op::leave, mapped, zeros_like(emitter, mapped.results));
}

/// Puts a check in front of each read, that it lies in none of the ranges. Each has a first address and an end.
void keep_reads_out(Emitter& emitter, Nodes& nodes, const Values& bounds) {
  for (Node* node : std::exchange(nodes, {})) {
    for (ir::Region& region : node->regions) keep_reads_out(emitter, region.nodes, bounds);
    for (std::size_t i = 0; node->op == Op::read_memory && i < bounds.size(); i += 2) {
      emitter.into(nodes, [&] {
        const Operand last_clear = map(Op::subtract, staged(bounds[i]), constant(node->effect.width, i64));
        const Operand at = map(Op::add, staged(node->operands[0]), staged(node->operands[1]));
        emitter.add(Op::check, {emitter.value_of(map(Op::bit_or, map(Op::less_equal, at, last_clear),
                                                     map(Op::less_equal, staged(bounds[i + 1]), at)))});
      });
    }
    nodes.push_back(node);
  }
}

class Rewrite {
 public:
  Rewrite(ir::Graph& graph, Node& loop, const CountedLoop& counted, const IndependentWork& work)
      : graph_(graph), loop_(loop), counted_(counted), work_(work), block_(enclose(graph, work, loop.location)) {}

  /// Returns the loop that now has the body.
  Node& run(const Hardware& hardware, bool is_nested, Value* zero) {
    // The trips are counted before the work runs, so its results must not decide on them.
    if (std::ranges::count(counted_.nodes_behind(counted_values()), &block_) > 0) return loop_;
    bool gives_up = ends_early() || !work_.guesses.empty();
    ir::for_each_node(body(),
                      [&](const Node& node) { gives_up |= ir::is_effect(node.op) && !ir::accesses_memory(node.op); });
    std::unique_ptr<ir::Graph> item = make_item();
    const std::int64_t room = std::min(kMostRows, kTableBytes / row_bytes(*item));
    std::optional<Pieces> pieces = make_pieces(std::move(item), {hardware, counted_.trips(), gives_up});
    if (!pieces) return loop_;
    // Only the graph of a piece can fail the checks that the plan adds for open sizes, and go on.
    if (!hardware.has_threads && std::ranges::any_of(shared_, [](const Value* x) { return is_open(x->type); }))
      return loop_;
    is_inline_ = !hardware.has_threads;
    const bool uses_lanes = pieces->kind == Pieces::Kind::lanes;
    const double overhead = uses_lanes ? kCyclesOfMap : is_nested ? kCyclesOfThreads : 0;
    const double fewest = std::max<double>(uses_lanes ? kFewestInLanes : 2, std::ceil(overhead / work_.cycles));
    const double trips = counted_.trips().value_or(kMostRows) + 1;
    const double most = is_inline_ ? static_cast<double>(pieces->longest) : std::min(static_cast<double>(room), trips);
    if (std::min(most, trips) <= fewest) return loop_;
    return in_stretches(std::move(*pieces), static_cast<std::int64_t>(fewest), static_cast<std::int64_t>(most), zero);
  }

 private:
  ir::Region& body() const { return loop_.regions.front(); }
  bool ends_early() const { return counted_.continuation().may_end || counted_.continuation().may_skip; }

  /// What counting the trips needs: the loop's conditions, the checks, and the base and the offset of each write.
  Values counted_values() const {
    Values wanted;
    for (const Condition& test : counted_.continuation().conditions) wanted.push_back(test.value);
    wanted.insert(wanted.end(), work_.checks.begin(), work_.checks.end());
    for (const Node* write : work_.writes)
      wanted.insert(wanted.end(), write->operands.begin(), write->operands.begin() + 2);
    return wanted;
  }

  /// A graph of the nodes that compute the values, and of `last` after them. `inputs` gets what else they use.
  std::unique_ptr<ir::Graph> graph_behind(const Values& needed, Node* last, const Values& outputs,
                                          Values& inputs) const {
    Nodes nodes = counted_.nodes_behind(needed);
    if (last != nullptr) nodes.push_back(last);
    inputs = ir::free_values(nodes, outputs);
    return ir::extract(nodes, inputs, outputs, loop_.location);
  }

  /// See `make_pieces`. It gives the block's results and then the guesses, and sets `shared_`.
  std::unique_ptr<ir::Graph> make_item() {
    Values outputs = block_.results, needed = inputs_of(block_), inputs;
    outputs.insert(outputs.end(), work_.guesses.begin(), work_.guesses.end());
    for (const Condition& guard : work_.guards) outputs.push_back(needed.emplace_back(guard.value));
    const std::unique_ptr<ir::Graph> trip = graph_behind(needed, &block_, outputs, inputs);
    ir::for_each_node(trip->body, [](Node& node) {
      if (node.op != Op::check) return;
      node.operands.resize(1);
      node.effect = {};
    });

    auto item = std::make_unique<ir::Graph>();
    Emitter emitter(*item, item->body.nodes, loop_.location);
    const Operand row = staged(item->add_argument(item->body, {i64, {}}));
    std::vector<Condition> guards{{item->add_argument(item->body, {boolean, {}}), true}};
    const auto share = [&](Value* x) {
      if (x->node != nullptr && x->node->op == Op::constant) return emitter.value_of({x->node->constant});
      return item->add_argument(item->body, shared_.emplace_back(x)->type);
    };
    for (Value*& input : inputs) {
      const auto counter =
          std::ranges::find(counted_.counters(), input, [&](const auto& each) { return body().arguments[each.carry]; });
      input = share(input);
      if (counter == counted_.counters().end()) continue;
      const Operand distance = map(Op::multiply, cast(row, input->type.dtype), staged(share(counter->step)));
      input = emitter.value_of(map(counter->op, staged(input), distance));
    }
    Values results = ir::append_copy(*item, item->body.nodes, *trip, inputs);
    Node* block = item->body.nodes.back();
    item->body.nodes.pop_back();
    Values bounds;
    for (std::size_t i = 0; i < 2 * work_.writes.size(); ++i)
      bounds.push_back(share(graph_.add_argument(written_, {i64, {}})));
    keep_reads_out(emitter, block->regions.front().nodes, bounds);
    for (std::size_t i = 0; i < work_.guards.size(); ++i)
      guards.push_back({results[results.size() - work_.guards.size() + i], work_.guards[i].holds});
    results.resize(results.size() - work_.guards.size());
    Node& branch = emitter.add(Op::branch, {emitter.value_of(all_hold(guards))});
    branch.regions[0].nodes = {block};
    emitter.into(branch.regions[0].nodes, [&] { emitter.jump(Op::leave, branch, block->results); });
    emitter.into(branch.regions[1].nodes,
                 [&] { emitter.jump(Op::leave, branch, zeros_like(emitter, block->results)); });
    for (std::size_t i = 0; i < block->results.size(); ++i) results[i] = item->add_result(branch, results[i]->type);
    for (const Value* result : emitter.add(Op::finish, results).operands) item->result_types.push_back(result->type);
    passes::optimise(*item);
    drop_unused_inputs(*item);
    return item;
  }

  /// Among them is what only the checks' messages needed, which may come from the trip itself.
  void drop_unused_inputs(ir::Graph& item) {
    const Values used = ir::free_values(item.body.nodes, {});
    for (std::size_t i = shared_.size(); i-- > 0;) {
      if (std::ranges::count(used, item.body.arguments[2 + i]) > 0) continue;
      item.body.arguments.erase(item.body.arguments.begin() + static_cast<std::ptrdiff_t>(2 + i));
      shared_.erase(shared_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

  /// What stands for a value of the loop before a stretch, which has these carries.
  Value* at_start(Emitter& emitter, Value* x, const Values& carries) const {
    if (x->node != nullptr && x->node->op == Op::constant) return emitter.value_of({x->node->constant});
    if (const auto bound = std::ranges::find(written_.arguments, x); bound != written_.arguments.end())
      return bounds_[static_cast<std::size_t>(bound - written_.arguments.begin())];
    const auto found = std::ranges::find(body().arguments, x);
    return found != body().arguments.end() ? carries[static_cast<std::size_t>(found - body().arguments.begin())] : x;
  }

  /// How many trips lie ahead by the counters, up to a limit. It sets `bounds_`.
  Operand count_trips(Emitter& emitter, Values carries, const Operand& limit) {
    std::vector<Condition> tests = counted_.continuation().conditions;
    const std::size_t checks = tests.size();
    for (Value* check : work_.checks) tests.push_back({check, true});
    Values wanted = counted_values(), inputs, first{emitter.value_of(integer(0))};
    for (std::size_t i = 0; i < work_.writes.size(); ++i) {
      first.insert(first.end(), {emitter.value_of(integer(std::numeric_limits<std::int64_t>::max())), first.front()});
    }
    const std::size_t results = first.size();
    const std::unique_ptr<ir::Graph> trip = graph_behind(wanted, nullptr, wanted, inputs);
    for (const CountedLoop::Counter& counter : counted_.counters()) first.push_back(carries[counter.carry]);
    Node& loop = emitter.add(Op::loop, first);
    for (const Value* each : first) graph_.add_argument(loop.regions.front(), each->type);
    const Values& now = loop.regions.front().arguments;
    const auto leave_with = [&](Values values) {
      values.resize(results);
      emitter.jump(Op::leave, loop, values);
    };
    emitter.into(loop.regions.front().nodes, [&] {
      Values next = now;
      next.front() = emitter.value_of(map(Op::add, staged(now.front()), integer(1)));
      for (std::size_t i = results; const auto [carry, op, step] : counted_.counters()) {
        carries[carry] = now[i];
        next[i++] = emitter.value_of(map(op, staged(carries[carry]), staged(at_start(emitter, step, carries))));
      }
      for (Value*& input : inputs) input = at_start(emitter, input, carries);
      wanted = ir::append_copy(graph_, *emitter.out, *trip, inputs);
      for (std::size_t i = 0; i < tests.size(); ++i) tests[i].value = wanted[i];
      for (std::size_t i = 0; i < 2 * work_.writes.size(); i += 2) {
        const Operand at = map(Op::add, staged(wanted[tests.size() + i]), staged(wanted[tests.size() + i + 1]));
        const Operand end = map(Op::add, at, constant(work_.writes[i / 2]->effect.width, i64));
        next[1 + i] = emitter.value_of(map(Op::minimum, staged(now[1 + i]), at));
        next[2 + i] = emitter.value_of(map(Op::maximum, staged(now[2 + i]), end));
      }
      emitter.when(map(Op::bit_not, all_hold(std::span(tests).subspan(checks))), [&] { leave_with(now); });
      emitter.when(
          map(Op::bit_and, all_hold(std::span(tests).first(checks)), map(Op::less, staged(next.front()), limit)),
          [&] { emitter.jump(Op::repeat, loop, next); });
      leave_with(next);
    });
    while (loop.results.size() < results) graph_.add_result(loop, {i64, {}});
    bounds_.assign(loop.results.begin() + 1, loop.results.end());
    return staged(loop.result());
  }

  /// The loop gets a trip for each stretch of its old trips: a map, and an inner loop with the old body.
  Node& in_stretches(Pieces pieces, std::int64_t fewest, std::int64_t most, Value* zero) {
    ir::Region outer;
    for (const Value* carry : body().arguments) graph_.add_argument(outer, carry->type);
    Values carries = outer.arguments;
    const Operand so_far = staged(graph_.add_argument(outer, {i64, {}}));
    Emitter emitter(graph_, outer.nodes, loop_.location);
    loop_.operands.push_back(zero);

    // Where the loop may end at any trip, no more is at stake than it has done already.
    const Operand limit =
        ends_early() ? map(Op::minimum, map(Op::maximum, so_far, integer(fewest - 1)), integer(most)) : integer(most);
    const Operand count = count_trips(emitter, carries, limit);
    const Operand length =
        map(Op::minimum, map(Op::maximum, map(Op::divide, count, integer(kPiecesOfMap)), integer(pieces.shortest)),
            integer(pieces.longest));
    Values operands{emitter.value_of(select(map(Op::less, count, integer(fewest)), integer(0), count)),
                    emitter.value_of(length)};
    operands.push_back(emitter.value_of(constant(pieces.kind == Pieces::Kind::optional_rows, boolean)));
    for (Value* x : shared_) operands.push_back(at_start(emitter, x, carries));
    Node& mapped = emitter.add(Op::map, operands);
    graph_.add_result(mapped, {i64, {}});
    for (const ir::Type& type : pieces.graph->result_types)
      graph_.add_result(mapped, {type.dtype, detail::with_dimension(type.shape, 0, most)});
    mapped.callee = std::make_shared<ir::Callee>(ir::Callee{std::move(pieces.graph)});
    if (is_inline_) inline_map(graph_, mapped);

    carries.push_back(emitter.value_of(integer(0)));
    Node& inner = emitter.add(Op::loop, carries);
    emitter.add(Op::unreachable);
    const Operand row = staged(graph_.add_argument(body(), {i64, {}}));
    look_up(emitter, mapped, row);
    go_on(emitter, body(), [&](Values next) {
      next.push_back(emitter.value_of(map(Op::add, row, integer(1))));
      emitter.when(map(Op::less, staged(next.back()), count), [&] { emitter.jump(Op::repeat, inner, next); });
      next.back() = emitter.value_of(map(Op::add, so_far, staged(next.back())));
      emitter.jump(Op::repeat, loop_, next);
    });
    inner.regions.front() = std::exchange(body(), std::move(outer));
    return inner;
  }

  /// The block first tries the map's row.
  void look_up(Emitter& emitter, const Node& mapped, const Operand& row) {
    const Nodes own = std::exchange(block_.regions.front().nodes, {});
    emitter.into(block_.regions.front().nodes, [&] {
      Node& branch = emitter.add(Op::branch, {emitter.value_of(map(Op::less, row, staged(mapped.result())))});
      emitter.into(branch.regions[0].nodes, [&] {
        Values found;
        for (Value* table : std::span(mapped.results).subspan(1)) {
          std::vector operands{staged(table), row};
          operands.resize(1 + table->type.shape.size(), integer(0));
          const Operand window = apply_shaped(Op::slice, operands, detail::with_dimension(table->type.shape, 0, 1));
          found.push_back(emitter.value_of(reshape(window, detail::without_axis(table->type.shape, 0))));
        }
        Operand is_right = constant(true, boolean);
        for (std::size_t i = 0; i < work_.guesses.size(); ++i)
          is_right = map(Op::bit_and, is_right,
                         have_same_bits(staged(work_.guesses[i]), staged(found[block_.results.size() + i])));
        found.resize(block_.results.size());
        emitter.when(is_right, [&] { emitter.jump(Op::leave, block_, found); });
      });
      for (ir::Region& arm : branch.regions) emitter.into(arm.nodes, [&] { emitter.jump(Op::leave, branch); });
    });
    block_.regions.front().nodes.insert(block_.regions.front().nodes.end(), own.begin(), own.end());
  }

  /// Replaces the loop's `repeat`.
  void go_on(Emitter& emitter, ir::Region& region, const std::function<void(Values)>& next_trip) {
    for (Node* node : region.nodes) {
      for (ir::Region& nested : node->regions) go_on(emitter, nested, next_trip);
    }
    const Node& last = *region.nodes.back();
    if (last.op != Op::repeat || last.target != &loop_) return;
    region.nodes.pop_back();
    emitter.into(region.nodes, [&] { next_trip(last.operands); });
  }

  ir::Graph& graph_;
  Node& loop_;
  const CountedLoop& counted_;
  const IndependentWork& work_;
  Node& block_;
  Values shared_;
  /// Its arguments stand for the range that each of the loop's writes covers in one stretch, until `bounds_` has those.
  ir::Region written_;
  Values bounds_;
  bool is_inline_ = false;
};

/// The passes have left them stale.
void forget_names(const ir::Region& region) {
  for (Value* argument : region.arguments) argument->dims = nullptr;
  for (const Node* node : region.nodes) {
    for (Value* result : node->results) result->dims = nullptr;
    for (const ir::Region& nested : node->regions) forget_names(nested);
  }
}

class Search {
 public:
  Search(ir::Graph& graph, const Hardware& hardware)
      : graph_(graph), hardware_(hardware), zero_(graph.make_constant(integer(0).array, {})) {}

  void run() {
    visit(graph_.body, false);
    if (attempts_ == 0) return;
    graph_.body.nodes.insert(graph_.body.nodes.begin(), zero_);
    passes::optimise(graph_);
  }

 private:
  /// Outer loops first. Their own code gets maps too, since it runs when they have few trips.
  void visit(ir::Region& region, bool is_nested) {
    for (Node* node : region.nodes) {
      if (node->op == Op::loop && attempts_ < kMostMaps) node = &attempt(*node, is_nested);
      for (ir::Region& nested : node->regions) visit(nested, is_nested || node->op == Op::loop);
    }
  }

  Node& attempt(Node& loop, bool is_nested) {
    const CountedLoop counted(loop);
    if (!counted.is_counted()) return loop;
    const std::optional<IndependentWork> work = find_independent_work(graph_, loop, counted, kFewestCycles);
    if (!work) return loop;
    ++attempts_;
    return Rewrite(graph_, loop, counted, *work).run(hardware_, is_nested, zero_->result());
  }

  ir::Graph& graph_;
  Hardware hardware_;
  Node* zero_;
  int attempts_ = 0;
};

}  // namespace

void run_ahead(ir::Graph& graph, const Hardware& hardware) {
  forget_names(graph.body);
  Search(graph, hardware).run();
}

}  // namespace graph::batching
