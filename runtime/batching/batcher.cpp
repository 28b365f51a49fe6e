#include "batching/batcher.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>

#include "batching/divergence.h"
#include "batching/items.h"
#include "batching/refill.h"
#include "ir/collective.h"
#include "ir/copy.h"
#include "primitives/batching.h"

namespace graph::batching {
namespace {

using namespace ops;
using autodiff::staged;
using ir::Node;
using ir::Value;
using Values = std::vector<Value*>;

/// An arm of at most this many instructions for an item costs less than asking whether any takes it.
constexpr std::int64_t kCheapArm = 24;
constexpr std::int64_t kSuspiciousTrips = 100'000;

[[noreturn]] void refuse(const char* what) { raise(what, " cannot be batched"); }

/// The items that have taken one kind of jump to one target. The first of `lanes` is their mask, and the others are
/// what they brought.
struct Arrival {
  const Node* target;
  Op op;
  Values lanes;
};
using Arrivals = std::vector<Arrival>;

Arrival* find(Arrivals& arrivals, const Node* target, Op op) {
  const auto found =
      std::ranges::find_if(arrivals, [&](const Arrival& each) { return each.target == target && each.op == op; });
  return found != arrivals.end() ? &*found : nullptr;
}

Values take(Arrivals& arrivals, const Node* target, Op op) {
  Arrival* found = find(arrivals, target, op);
  if (found == nullptr) return {};
  Values lanes = std::move(found->lanes);
  arrivals.erase(arrivals.begin() + (found - arrivals.data()));
  return lanes;
}

bool has_loop(const Node& node) {
  bool found = node.op == Op::loop;
  for (const ir::Region& region : node.regions)
    ir::for_each_node(region, [&](const Node& inner) { found = found || inner.op == Op::loop; });
  return found;
}

bool is_cheap(const ir::Region& region) {
  std::int64_t cost = 0;
  ir::for_each_node(region, [&](const Node& node) {
    if (node.op == Op::loop) cost += kCheapArm + 1;
    if (!ir::is_primitive(node.op)) return;
    std::int64_t elements = 1;
    for (const Value* value : {node.result(), node.operands.empty() ? node.result() : node.operands.front()})
      elements = std::max(elements, detail::with_open_as(value->type.shape, kCheapArm).elements());
    cost += elements * definition(node.op).cost;
  });
  return cost <= kCheapArm;
}

std::shared_ptr<const ir::Graph> batched_graph(const ir::Graph& graph, const std::vector<bool>& is_batched, Dim items,
                                               bool has_own_rules, const std::vector<bool>& sums_result);

class Batcher {
 public:
  Batcher(Emitter& emitter, const Nodes& nodes, const Batch& batch)
      : emitter_(emitter), batch_(batch), items_(batch.items), divergence_(nodes, batch.rows, batch.has_own_rules) {
    for (std::size_t i = 0; i < batch.rows.size(); ++i) now_[batch.rows[i]] = batch.wholes[i];
  }

  /// The mask is null for all items.
  void emit(const Nodes& nodes, Value* mask, Arrivals& arrivals, bool is_in_masked_node) {
    for (Node* node : nodes) {
      emitter_.location = node->location;
      if (is_in_masked_node && node->op == Op::unreachable) return;
      if (is_in_masked_node && node->target != nullptr) return arrive(*node, mask, arrivals);
      if (!divergence_.is_masked(*node)) {
        emit_for_all(*node, mask);
        continue;
      }
      emit_masked(*node, mask != nullptr ? mask : value(filled(1, boolean, {items_})), arrivals);
      Values lanes = take(arrivals, node, Op::leave);
      if (lanes.empty()) lanes = no_arrival(node->results);
      for (std::size_t i = 0; i < node->results.size(); ++i) now_[node->results[i]] = lanes[i + 1];
      if (divergence_.is_escaped(*node)) mask = lanes.front();
    }
  }

  Value* for_all(Value* item) {
    if (divergence_.is_batched(item)) return now_.at(item);
    return value(broadcast(staged(now(item)), with_items(ir::dims_of(*item))));
  }

 private:
  Value* value(const Operand& x) { return emitter_.value_of(x); }
  Value* now(Value* old) const {
    const auto found = now_.find(old);
    return found != now_.end() ? found->second : old;
  }
  Dims with_items(const Dims& item) const { return detail::joined(Dims{items_}, item); }
  ir::Type type_for_all(const Value* item) const { return {item->type.dtype, with_items(ir::dims_of(*item)).erased()}; }
  Value* named(Value* all, const Value* item) {
    if (ir::is_open(all->type)) emitter_.graph.set_dims(*all, with_items(ir::dims_of(*item)));
    return now_[item] = all;
  }
  Value* named_as(Value* fresh, const Value* model) {
    fresh->dims = model->dims;
    return fresh;
  }
  static Operand any(Value* mask) { return along(Op::reduce_max, staged(mask), 0); }

  Value* where(Value* mask, Value* chosen, Value* otherwise) {
    if (chosen == otherwise) return chosen;
    return value(select(lined_up(mask, chosen), staged(chosen), staged(otherwise)));
  }

  // What all items do together.

  void emit_for_all(Node& node, Value* mask) {
    const bool differs = std::ranges::any_of(node.operands, [&](const Value* x) { return divergence_.is_batched(x); });
    if (ir::has_regions(node.op))
      return mask != nullptr && has_loop(node) ? emit_if_any(node, mask) : emit_nest(node, mask);
    if (node.op == Op::check && (differs || mask != nullptr)) return emit_check(node, mask);
    if (ir::uses_stack(node.op)) return emit_stack_use(node, mask);
    if (ir::is_collective(node.op) && differs && mask == nullptr && !ir::reports_failure(node))
      return emit_primitive(node);
    if (node.op == Op::read_memory && (differs || mask != nullptr)) return emit_reads(node, differs, mask);
    if (ir::is_effect(node.op) && (differs || mask != nullptr)) refuse("an effect");
    if (node.op == Op::call && mask != nullptr) refuse("a custom gradient or a checkpoint under a branch");
    if (node.op == Op::call && !node.results.empty() && divergence_.is_batched(node.result())) return emit_call(node);
    if (differs && node.op != Op::size && ir::is_primitive(node.op)) return emit_primitive(node);
    if (differs && node.op == Op::size) ++node.attributes.axis;
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const bool is_spread = node.target != nullptr && divergence_.is_batched(receivers_.at({node.target, node.op})[i]);
      node.operands[i] = is_spread ? for_all(node.operands[i]) : now(node.operands[i]);
    }
    emitter_.out->push_back(&node);
  }

  void emit_primitive(const Node& node) {
    BatchContext context{node.op, node.attributes, node.attributes.shape, {}, {}, items_};
    auto size = node.operands.end() - static_cast<std::ptrdiff_t>(ir::size_operands(node.attributes));
    for (auto operand = node.operands.begin(); operand != size; ++operand) {
      context.operands.push_back(staged(now(*operand)));
      context.is_batched.push_back(divergence_.is_batched(*operand));
    }
    for (Dim& dimension : context.shape) {
      if (!dimension.is_open()) continue;
      if (divergence_.is_batched(*size)) refuse("a size that differs between items");
      dimension = Dim::named(now(*size++));
    }
    const std::vector<Operand> results = batched_results(context);
    for (std::size_t i = 0; i < results.size(); ++i) {
      Operand result = results[i];
      if (node.stops_gradient) {
        result = apply_shaped(Op::reshape, {&result, 1}, shape(result));
        result.staged->node->stops_gradient = true;
      }
      now_[node.results[i]] = value(result);
    }
  }

  /// What an item does not reach may lie outside the array.
  void emit_reads(const Node& node, bool differs, Value* mask) {
    const auto read_if = [&](const Operand& is_reached, const Values& operands) {
      return value(emitter_.choose(map(Op::bit_not, is_reached), constant(0, node.result()->type.dtype), [&] {
        Node& read = emitter_.add(node.op, {operands[0], operands[1]});
        read.effect = node.effect;
        return staged(emitter_.graph.add_result(read, node.result()->type));
      }));
    };
    if (!differs) return void(now_[node.result()] = read_if(any(mask), {now(node.operands[0]), now(node.operands[1])}));
    const Values wholes{for_all(node.operands[0]), for_all(node.operands[1]),
                        mask != nullptr ? mask : value(filled(1, boolean, {items_}))};
    now_[node.result()] =
        emit_rows(emitter_, {&node.result()->type, 1}, items_, value_of(items_), [&](const Operand& row) {
          const Values own = rows_at(emitter_, wholes, row);
          return Values{read_if(staged(own[2]), own)};
        }).front();
  }

  void emit_nest(Node& node, Value* mask) {
    Values& arguments = node.regions.front().arguments;
    receivers_[{&node, Op::leave}] = node.results;
    receivers_[{&node, Op::repeat}] = arguments;
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const bool is_spread = node.op == Op::loop && divergence_.is_batched(arguments[i]);
      node.operands[i] = is_spread ? for_all(node.operands[i]) : now(node.operands[i]);
    }
    for (Value* old : std::exchange(node.results, {})) {
      divergence_.is_batched(old) ? void(named(emitter_.graph.add_result(node, type_for_all(old)), old))
                                  : node.results.push_back(old);
    }
    for (Value* old : std::exchange(arguments, {})) {
      divergence_.is_batched(old)
          ? void(named(emitter_.graph.add_argument(node.regions.front(), type_for_all(old)), old))
          : arguments.push_back(old);
    }
    loop_depth_ += node.op == Op::loop ? 1 : 0;
    for (ir::Region& region : node.regions) {
      const Nodes inside = std::exchange(region.nodes, {});
      Arrivals none;
      emitter_.into(region.nodes, [&] { emit(inside, mask, none, false); });
    }
    loop_depth_ -= node.op == Op::loop ? 1 : 0;
    emitter_.out->push_back(&node);
  }

  /// A loop that no item reaches might never end.
  void emit_if_any(Node& node, Value* mask) {
    const Values results = node.results;
    if (std::ranges::any_of(results, [](const Value* each) { return ir::is_open(each->type); }))
      refuse("an open size under a branch");
    Node& branch = emitter_.add(Op::branch, {value(any(mask))});
    emitter_.into(branch.regions[0].nodes, [&] {
      emit_nest(node, mask);
      emitter_.jump(Op::leave, branch, node.results);
    });
    emitter_.into(branch.regions[1].nodes, [&] { emitter_.jump(Op::leave, branch, zeros_like(node.results)); });
    for (std::size_t i = 0; i < results.size(); ++i)
      now_[results[i]] = named_as(emitter_.graph.add_result(branch, node.results[i]->type), node.results[i]);
  }

  Values zeros_like(const Values& models) {
    Values zeros;
    for (Value* model : models) zeros.push_back(value(autodiff::zeros(named_type(staged(model)))));
    return zeros;
  }

  void emit_check(Node& node, Value* mask) {
    Value* holds = node.operands.front();
    Operand fails = map(Op::bit_not, staged(now(holds)));
    if (!divergence_.is_batched(holds)) {
      if (mask != nullptr) fails = map(Op::bit_and, fails, any(mask));
    } else {
      fails = any(value(mask != nullptr ? map(Op::bit_and, fails, staged(mask)) : fails));
    }
    if (batch_.failures != nullptr)
      return emitter_.when(fails, [&] { emitter_.jump(Op::leave, *batch_.failures->label); });
    if (node.operands.size() > 1) refuse("a check that shows a value");
    node.operands.front() = value(map(Op::bit_not, fails));
    emitter_.out->push_back(&node);
  }

  void emit_stack_use(Node& node, const Value* mask) {
    if (mask != nullptr) refuse("the gradient of a branch or loop that differs between items");
    const bool differs = divergence_.is_batched_stack(node.stack);
    if (node.op == Op::push)
      node.operands.front() = differs ? for_all(node.operands.front()) : now(node.operands.front());
    if (node.op == Op::pop && differs) {
      const Value* old = std::exchange(node.results, {}).front();
      named(emitter_.graph.add_result(node, type_for_all(old)), old);
    }
    emitter_.out->push_back(&node);
  }

  void emit_call(const Node& call) {
    const ir::Callee& callee = *call.callee;
    const std::size_t inputs = callee.body->body.arguments.size();
    // Some input has to say how many items there are.
    const bool shares_all = std::ranges::none_of(std::span(call.operands).first(inputs),
                                                 [&](const Value* x) { return divergence_.is_batched(x); });
    std::vector<bool> differs, is_shared;
    Values operands;
    for (Value* operand : call.operands) {
      const bool is_input = operands.size() < inputs;
      const bool is_spread = !is_input || divergence_.is_batched(operand) || (shares_all && operands.empty());
      operands.push_back(is_spread ? for_all(operand) : now(operand));
      if (is_input) differs.push_back(is_spread);
      if (is_input && autodiff::can_have_cotangent(operand->type)) is_shared.push_back(!differs.back());
    }
    ir::Callee all{
        batched_graph(*callee.body, differs, items_, batch_.has_own_rules, std::vector(call.results.size(), false))};
    if (callee.vjp) {
      differs.resize(callee.vjp->body->body.arguments.size(), true);
      all.vjp = std::make_shared<ir::Callee>(
          ir::Callee{batched_graph(*callee.vjp->body, differs, items_, batch_.has_own_rules, is_shared)});
    }
    const Node& made = *emitter_.out->emplace_back(
        emitter_.graph.make_call(std::make_shared<ir::Callee>(std::move(all)), std::move(operands), call.location));
    for (std::size_t i = 0; i < call.results.size(); ++i) named(made.results[i], call.results[i]);
  }

  // What only some items do.

  Values no_arrival(const Values& receivers) {
    Values lanes{value(filled(0, boolean, {items_}))};
    for (const Value* receiver : receivers) {
      if (ir::is_open(receiver->type)) refuse("an open size at a join");
      lanes.push_back(value(filled(0, receiver->type.dtype, with_items(receiver->type.shape))));
    }
    return lanes;
  }

  void arrive(const Node& jump, Value* mask, Arrivals& arrivals) {
    Values lanes{mask};
    for (Value* operand : jump.operands) {
      if (ir::is_open(operand->type)) refuse("an open size at a join");
      lanes.push_back(for_all(operand));
    }
    Arrival* earlier = find(arrivals, jump.target, jump.op);
    if (earlier == nullptr) return arrivals.push_back({jump.target, jump.op, std::move(lanes)});
    earlier->lanes.front() = value(map(Op::bit_or, staged(mask), staged(earlier->lanes.front())));
    for (std::size_t i = 1; i < lanes.size(); ++i) earlier->lanes[i] = where(mask, lanes[i], earlier->lanes[i]);
  }

  void emit_masked(const Node& node, Value* mask, Arrivals& arrivals) {
    if (node.op == Op::loop) return emit_loop(node, mask, arrivals);
    if (node.op == Op::block) return emit(node.regions.front().nodes, mask, arrivals, true);
    const Operand condition = staged(for_all(node.operands.front()));
    emit_arm(node.regions[0], value(map(Op::bit_and, staged(mask), condition)), arrivals);
    emit_arm(node.regions[1], value(map(Op::bit_and, staged(mask), map(Op::bit_not, condition))), arrivals);
  }

  void emit_arm(const ir::Region& arm, Value* mask, Arrivals& arrivals) {
    if (is_cheap(arm)) return emit(arm.nodes, mask, arrivals, true);
    Node& branch = emitter_.add(Op::branch, {value(any(mask))});
    Arrivals after = arrivals;
    emitter_.into(branch.regions[0].nodes, [&] { emit(arm.nodes, mask, after, true); });
    Values taken, skipped;
    for (Arrival& each : after) {
      const Arrival* before = find(arrivals, each.target, each.op);
      if (before != nullptr && before->lanes == each.lanes) continue;
      emitter_.into(branch.regions[1].nodes, [&] {
        for (Value* lane : before != nullptr ? before->lanes : zeros_like(each.lanes)) skipped.push_back(lane);
      });
      for (Value*& lane : each.lanes)
        lane = named_as(emitter_.graph.add_result(branch, lane->type), taken.emplace_back(lane));
    }
    emitter_.into(branch.regions[0].nodes, [&] { emitter_.jump(Op::leave, branch, taken); });
    emitter_.into(branch.regions[1].nodes, [&] { emitter_.jump(Op::leave, branch, skipped); });
    arrivals = std::move(after);
  }

  /// Takes from the arrivals those that a loop adds to, which it has to carry.
  Arrivals exits_of(const Node& loop, Arrivals& arrivals) {
    Arrivals exits;
    std::vector<const Node*> inside;
    ir::for_each_node(loop.regions.front(), [&](const Node& node) {
      if (ir::has_regions(node.op)) inside.push_back(&node);
      const bool stays = node.target == nullptr || std::ranges::count(inside, node.target) > 0 ||
                         (node.target == &loop && node.op == Op::repeat);
      if (stays || find(exits, node.target, node.op) != nullptr) return;
      const Values earlier = take(arrivals, node.target, node.op);
      exits.push_back({node.target, node.op, earlier.empty() ? no_arrival(ir::receivers(node)) : earlier});
    });
    return exits;
  }

  static Values lanes_of(const Arrivals& arrivals) {
    Values lanes;
    for (const Arrival& each : arrivals) lanes.insert(lanes.end(), each.lanes.begin(), each.lanes.end());
    return lanes;
  }

  static void set_lanes(Arrivals& arrivals, std::span<Value* const> lanes) {
    auto next = lanes.begin();
    for (Arrival& each : arrivals) std::ranges::generate(each.lanes, [&] { return *next++; });
  }

  void emit_loop(const Node& old, Value* mask, Arrivals& arrivals) {
    Arrivals exits = exits_of(old, arrivals);
    LoopState state{mask, {}, {}, lanes_of(exits)};
    for (Value* operand : old.operands) state.carries.push_back(for_all(operand));
    const bool refills = batch_.lanes > 0 && loop_depth_ == 0;
    set_lanes(exits,
              refills ? emit_in_lanes(old, std::move(state), exits) : emit_trips(old, state, exits, nullptr).exits);
    std::ranges::move(exits, std::back_inserter(arrivals));
  }

  Values emit_in_lanes(const Node& old, LoopState items, const Arrivals& exits) {
    Values invariants = ir::free_values(old.regions.front().nodes, {});
    std::erase_if(invariants, [&](const Value* x) {
      return !divergence_.is_batched(x) || std::ranges::count(old.regions.front().arguments, x) > 0;
    });
    for (Value* each : invariants) items.invariants.push_back(now(each));
    items_ = batch_.lanes;
    const Values results = emit_with_refill(emitter_, items, batch_.lanes, [&](LoopState lanes, Value* fewest) {
      for (std::size_t i = 0; i < invariants.size(); ++i) now_[invariants[i]] = lanes.invariants[i];
      for (const Value* each : items.exits)
        lanes.exits.push_back(
            value(filled(0, each->type.dtype, detail::with_dimension(ir::dims_of(*each), 0, items_))));
      return emit_trips(old, lanes, exits, fewest);
    });
    items_ = batch_.items;
    for (std::size_t i = 0; i < invariants.size(); ++i) now_[invariants[i]] = items.invariants[i];
    return results;
  }

  /// Until no item goes on, or no more than `fewest`. Only then does the result have a mask and carries.
  LoopState emit_trips(const Node& old, const LoopState& state, Arrivals exits, Value* fewest) {
    Values first{state.mask};
    first.insert(first.end(), state.carries.begin(), state.carries.end());
    const std::size_t own = first.size(), dropped = fewest != nullptr ? 0 : own;
    first.insert(first.end(), state.exits.begin(), state.exits.end());
    first.push_back(value(constant(0, i64)));
    Node& loop = emitter_.add(Op::loop, first);
    ir::Region& body = loop.regions.front();
    for (const Value* each : first) named_as(emitter_.graph.add_argument(body, each->type), each);
    const Values& carried = body.arguments;
    for (std::size_t i = 1; i < own; ++i) now_[old.regions.front().arguments[i - 1]] = carried[i];
    set_lanes(exits, std::span(carried).subspan(own));

    emitter_.into(body.nodes, [&] {
      Arrivals after = exits;
      ++loop_depth_;
      emit(old.regions.front().nodes, carried.front(), after, true);
      --loop_depth_;
      for (Arrival& exit : exits) exit.lanes = take(after, exit.target, exit.op);
      Values next = take(after, &old, Op::repeat);
      if (next.empty()) next = no_arrival(old.operands);
      // An item that has left keeps its values, which might otherwise become slow subnormals.
      for (std::size_t i = 1; i < own; ++i) next[i] = where(next.front(), next[i], carried[i]);
      for (Value* lane : lanes_of(exits)) next.push_back(lane);
      const Values last(next.begin() + static_cast<std::ptrdiff_t>(dropped), next.end());
      next.push_back(value(map(Op::add, staged(carried.back()), constant(1, i64))));
      const auto count = [&] { return along(Op::reduce_sum, cast(staged(next.front()), i32), 0); };
      emitter_.when(fewest != nullptr ? map(Op::less, staged(fewest), count()) : any(next.front()), [&] {
        watch_trips(carried.back());
        emitter_.jump(Op::repeat, loop, next);
      });
      emitter_.jump(Op::leave, loop, last);
    });
    LoopState result{};
    for (std::size_t i = dropped; i + 1 < first.size(); ++i) {
      Value* each = named_as(emitter_.graph.add_result(loop, first[i]->type), first[i]);
      i == 0 ? void(result.mask = each) : (i < own ? result.carries : result.exits).push_back(each);
    }
    return result;
  }

  void watch_trips(Value* trips) {
    if (batch_.failures == nullptr) return;
    Node& branch = emitter_.add(Op::branch, {value(map(Op::equal, staged(trips), constant(kSuspiciousTrips, i64)))});
    emitter_.into(branch.regions[0].nodes, batch_.failures->look_for_one);
    for (ir::Region& region : branch.regions) emitter_.into(region.nodes, [&] { emitter_.jump(Op::leave, branch); });
  }

  Emitter& emitter_;
  const Batch& batch_;
  Dim items_;  ///< Or the lanes, inside a loop that refills them.
  int loop_depth_ = 0;
  const Divergence divergence_;
  /// What stands for a value of the nodes, where that is not itself.
  std::unordered_map<const Value*, Value*> now_;
  /// As they were, for the nodes that all items run together.
  std::map<std::pair<const Node*, Op>, Values> receivers_;
};

/// Its results are those of all items, or their sums.
std::shared_ptr<const ir::Graph> batched_graph(const ir::Graph& graph, const std::vector<bool>& is_batched, Dim items,
                                               bool has_own_rules, const std::vector<bool>& sums_result) {
  const Node& finish = *graph.body.nodes.back();
  std::unique_ptr<ir::Graph> all = ir::extract(std::span(graph.body.nodes).first(graph.body.nodes.size() - 1),
                                               graph.body.arguments, finish.operands, finish.location);
  Nodes nodes = std::exchange(all->body.nodes, {});
  Node* end = nodes.back();
  nodes.pop_back();
  Emitter emitter(*all, all->body.nodes, finish.location);
  Batch batch{.items = items, .rows = {}, .wholes = {}, .has_own_rules = has_own_rules};
  for (Value* row : std::exchange(all->body.arguments, {})) {
    if (!is_batched[all->body.arguments.size()]) {
      all->body.arguments.push_back(row);
      continue;
    }
    Value* whole =
        all->add_argument(all->body, {row->type.dtype, detail::joined(Dims{items}, ir::dims_of(*row)).erased()});
    if (items.is_open() && batch.rows.empty())
      batch.items = Dim::named(
          all->body.nodes.emplace_back(all->make_primitive(Op::size, {whole}, {}, finish.location))->result());
    if (ir::is_open(whole->type)) all->set_dims(*whole, detail::joined(Dims{batch.items}, ir::dims_of(*row)));
    batch.rows.push_back(row);
    batch.wholes.push_back(whole);
  }
  end->operands = emit_batched(emitter, nodes, batch, end->operands);
  for (std::size_t i = 0; i < end->operands.size(); ++i) {
    if (sums_result[i]) end->operands[i] = along(Op::reduce_sum, staged(end->operands[i]), 0).staged;
    all->result_types[i] = end->operands[i]->type;
  }
  all->body.nodes.push_back(end);
  return all;
}

}  // namespace

std::vector<Value*> emit_batched(Emitter& emitter, const Nodes& nodes, const Batch& batch,
                                 std::span<Value* const> outputs) {
  Batcher batcher(emitter, nodes, batch);
  Arrivals none;
  batcher.emit(nodes, nullptr, none, false);
  std::vector<Value*> results;
  for (Value* output : outputs) results.push_back(batcher.for_all(output));
  return results;
}

}  // namespace graph::batching
