#include "trace/loop_node.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ops/list_storage.h"
#include "trace/hash.h"
#include "trace/join.h"
#include "trace/objects.h"
#include "trace/scope.h"

namespace graph::trace {
namespace {

using Kind = State::Kind;

/// A cell that the loop's body changes.
struct Carried {
  CellPtr cell;
  State entry;
  JoinedType joined;
  std::shared_ptr<const Poison> poison{};
  int fresh_starts = 2;
};

class LoopNode {
 public:
  LoopNode(Trace& owner, std::uint64_t loop, const Origin& ends_by)
      : trace_(owner), scope_(owner, Scope::Kind::loop), loop_(loop), ends_by_(ends_by) {
    identity_ = loop;
    if (!trace_.loop_passes.empty()) {
      LoopPass& outer = trace_.loop_passes.back();
      identity_ = mix(mix(outer.identity, loop), outer.loops_seen[loop]++);
    }
    scope_.stage(ir::Op::loop, {}, loop_origin(loop));
    trace_.loop_passes.push_back({identity_});
  }
  LoopNode(const LoopNode&) = delete;
  LoopNode& operator=(const LoopNode&) = delete;
  ~LoopNode() {
    trace_.loop_passes.pop_back();
    if (trace_.loop_passes.empty()) trace_.carried_before.clear();
  }

  void build(staging::Code trip) {
    recall();
    std::vector<std::size_t> edge_counts;
    for (const Scope* scope : trace_.scopes) edge_counts.push_back(scope->edges.size());
    const Guards::Mark guards = trace_.guards.mark();
    const auto visits = trace_.visits;
    for (trace_pass(trip); !scope_.edges.empty() && widen(scope_.edges.front()); trace_pass(trip)) {
      for (std::size_t i = 0; i < edge_counts.size(); ++i) trace_.scopes[i]->edges.resize(edge_counts[i]);
      trace_.guards.truncate(guards);
      trace_.visits = visits;
    }
    connect();
    remember();
  }

 private:
  Shape names_of(const JoinedType& joined) const { return joined.known_names(trace_, scope_); }

  Carried& carry(const CellPtr& cell) {
    const auto [found, is_new] = positions_.try_emplace(cell.get(), carried_.size());
    if (is_new) {
      carried_.push_back({cell, cell->state, {}});
      carried_.back().joined.add(trace_.resolve(*cell, cell->state));
    }
    return carried_[found->second];
  }

  /// Starting from the last time's set keeps nested loops from costing passes exponential in their depth.
  void recall() {
    for (const CarriedBefore& before : trace_.carried_before[identity_]) {
      // A counter has no cell until it is first written.
      if (!trace_.memory.find(before.address)) track_numbers_around(trace_, before.address);
      const CellPtr cell = trace_.memory.find(before.address);
      if (!cell || cell->choice || cell->state.kind != Kind::value || ops::is_blank(cell->state.contents)) continue;
      JoinedType joined;
      joined.add(cell->state);
      ir::Value last{.type = {before.dtype, joined.type().shape}, .named = &ops::shape(cell->state.contents)};
      joined.add(State::of(with_traits({{}, &last}, before.traits)));
      if (joined.fits()) carry(cell).joined = joined;
    }
  }

  void remember() {
    std::vector<CarriedBefore>& before = trace_.carried_before[identity_];
    before.clear();
    for (const Carried& each : carried_) {
      if (!each.poison) before.push_back({each.cell->address, each.joined.type().dtype, each.joined.traits()});
    }
  }

  void trace_pass(staging::Code trip) {
    ir::Region& body = scope_.node->regions.front();
    body = {};
    trace_.loop_passes.back().loops_seen.clear();
    for (const Carried& each : carried_) {
      State head{.kind = Kind::poisoned, .poison = each.poison};
      if (!each.poison) {
        const Origin origin = join(loop_origin(loop_), trace_.resolve(*each.cell, each.entry).origin);
        ir::Value* argument = trace_.graph->add_argument(body, each.joined.type());
        ir::name_dimensions(*trace_.graph, body.nodes, *argument, names_of(each.joined), scope_.location);
        head = State::of(with_traits({{}, argument}, each.joined.traits()), origin);
      }
      trace_.write(each.cell, std::move(head));
    }
    scope_.trace_region(body, trip);
  }

  /// Makes the head of the loop hold what its back edge brings. Returns whether that changed anything.
  bool widen(const Edge& back) {
    bool changed = false;
    for (const auto& [cell, state] : back.changes) {
      const bool is_new = !positions_.contains(cell.get());
      if (is_new && (same(state, cell->state) || state.kind == Kind::unset)) continue;
      Carried& each = carry(cell);
      if (each.poison) continue;

      const State& arriving = trace_.resolve(*cell, state);
      JoinedType joined = each.joined;
      joined.add(arriving);
      if (!joined.fits() && !is_new && each.fresh_starts-- > 0) {
        // An earlier pass computed with weak types that have since been promoted, so its types bind nothing.
        JoinedType fresh;
        fresh.add(trace_.resolve(*cell, each.entry));
        fresh.add(arriving);
        if (fresh.fits()) joined = fresh;
      }
      if (!joined.fits()) each.poison = joined.poison(trace_, scope_, *cell, join(loop_origin(loop_), ends_by_));
      changed = changed || is_new || each.poison || joined.type() != each.joined.type() ||
                joined.traits() != each.joined.traits() || names_of(joined) != names_of(each.joined);
      each.joined = joined;
    }
    return changed;
  }

  /// Gives the node its operands and the back edge its own.
  void connect() {
    ir::Region& outside = *scope_.start.region;
    outside.nodes.pop_back();
    for (const Carried& each : carried_) {
      if (each.poison) {
        store_now(trace_, outside, *each.cell, each.entry);
      } else {
        const State& entry = trace_.resolve(*each.cell, each.entry);
        scope_.node->operands.push_back(value_as(trace_, outside, entry, each.joined.type()));
      }
    }
    outside.nodes.push_back(scope_.node);
    if (scope_.edges.empty()) return;

    const Edge& back = scope_.edges.front();
    std::unordered_map<const Cell*, const State*> arriving;
    for (const Change& change : back.changes) arriving[change.cell.get()] = &change.state;
    for (const Carried& each : carried_) {
      const State& state = *arriving.at(each.cell.get());
      if (each.poison) {
        store_now(trace_, *back.region, *each.cell, state);
      } else {
        ir::Value* next = value_as(trace_, *back.region, state, each.joined.type());
        back.region->nodes.back()->operands.push_back(next);
      }
    }
  }

  Trace& trace_;
  Scope scope_;
  std::uint64_t loop_, identity_;
  const Origin& ends_by_;
  std::vector<Carried> carried_;
  std::unordered_map<const Cell*, std::size_t> positions_;
};

}  // namespace

void trace_loop_node(Trace& trace, std::uint64_t loop, const Origin& ends_by, staging::Code trip) {
  LoopNode(trace, loop, ends_by).build(trip);
}

}  // namespace graph::trace
