#include "trace/control/loop_node.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "api/list_storage.h"
#include "trace/control/join.h"
#include "trace/control/joined_type.h"
#include "trace/control/scope.h"
#include "trace/hash.h"
#include "trace/objects/objects.h"

namespace graph::trace {
namespace {

using Kind = State::Kind;

/// Peeling doubles a loop's code, and that of the loops inside it.
constexpr std::size_t kMaxPeeledNodes = 5000, kMaxPeeledDepth = 1;

std::size_t loop_depth(const ir::Region& region) {
  std::size_t depth = 0;
  for (const ir::Node* node : region.nodes) {
    for (const ir::Region& nested : node->regions) {
      depth = std::max(depth, loop_depth(nested) + (node->op == ir::Op::loop ? 1 : 0));
    }
  }
  return depth;
}

bool is_blank(const State& state) { return !state.split && ops::is_blank(state.contents); }

/// A cell that the loop's body changes.
struct Carried {
  CellPtr cell;
  State entry;
  JoinedType joined;
  std::shared_ptr<const Poison> poison{};
};

class LoopNode {
 public:
  LoopNode(Trace& owner, std::uint64_t loop, const Origin& ends_by)
      : trace_(owner), scope_(owner, Scope::Kind::loop), loop_(loop), ends_by_(ends_by) {
    identity_ = loop;
    if (!trace_.control.loop_passes.empty()) {
      LoopPass& outer = trace_.control.loop_passes.back();
      identity_ = mix(mix(outer.identity, loop), outer.loops_seen[loop]++);
    }
    scope_.stage(ir::Op::loop, {}, loop_origin(loop));
    if (trace_.specialisations.unrolling(loop) != Unrolling::none) scope_.splits = Scope::Splitting::dtypes;
    trace_.control.loop_passes.push_back({identity_});
  }
  LoopNode(const LoopNode&) = delete;
  LoopNode& operator=(const LoopNode&) = delete;
  ~LoopNode() {
    trace_.control.loop_passes.pop_back();
    if (trace_.control.loop_passes.empty()) trace_.control.carried_before.clear();
  }

  /// Returns false, and leaves no trace, if it would be better to peel the first trip.
  bool build(staging::Code trip, bool may_peel) {
    recall();
    std::vector<std::size_t> edge_counts;
    for (const Scope* scope : trace_.control.scopes) edge_counts.push_back(scope->edges.size());
    const Guards::Mark guards = trace_.guards.mark();
    const std::size_t reads = trace_.caller.mark();
    const auto visits = trace_.trace_time.visits;
    const auto forget_pass = [&] {
      for (std::size_t i = 0; i < edge_counts.size(); ++i) trace_.control.scopes[i]->edges.resize(edge_counts[i]);
      trace_.guards.truncate(guards);
      trace_.caller.truncate(reads);
      trace_.trace_time.visits = visits;
    };
    for (trace_pass(trip); !scope_.edges.empty() && widen(scope_.edges.front()); trace_pass(trip)) forget_pass();
    remember();
    if (may_peel && is_worth_peeling()) {
      forget_pass();
      scope_.start.region->nodes.pop_back();
      return false;
    }
    connect();
    return true;
  }

 private:
  Carried& carry(const CellPtr& cell) {
    const auto [found, is_new] = positions_.try_emplace(cell.get(), carried_.size());
    if (is_new) {
      carried_.push_back({cell, cell->state, {trace_, scope_}});
      carried_.back().joined.add(trace_.states.resolve(*cell, cell->state));
    }
    return carried_[found->second];
  }

  /// Starting from the last time's set keeps nested loops from costing passes exponential in their depth.
  void recall() {
    for (const CarriedBefore& before : trace_.control.carried_before[identity_]) {
      // A counter has no cell until it is first written.
      if (!trace_.memory.find(before.address)) track_numbers_around(trace_, before.address);
      const CellPtr cell = trace_.memory.find(before.address);
      if (!cell || cell->choice || !cell->state.has_value() || is_blank(cell->state)) continue;
      JoinedType joined = carry(cell).joined;
      for (const auto& [type, weak] : before.types) joined.expect(type, weak);
      if (joined.fits()) carry(cell).joined = joined;
    }
  }

  void remember() {
    std::vector<CarriedBefore>& before = trace_.control.carried_before[identity_];
    before.clear();
    for (const Carried& each : carried_) {
      if (each.poison) continue;
      before.push_back({each.cell->address, {}});
      for (const JoinedType::Case& one : each.joined.cases()) {
        if (!one.fixed && !ir::is_open(one.type.shape)) before.back().types.emplace_back(one.type, one.weak);
      }
    }
  }

  /// Whether the body branches on split tensors, and some tensor has a case only on the first trip.
  bool is_worth_peeling() const {
    if (!has_case_branches_ || scope_.edges.empty()) return false;
    const auto loses_case = [&](const Change& change) {
      const auto position = positions_.find(change.cell.get());
      if (position == positions_.end() || carried_[position->second].poison || !change.state.has_value()) return false;
      return change.state.cases().cases.size() < carried_[position->second].joined.cases().size();
    };
    const ir::Region& body = scope_.node->regions.front();
    return std::ranges::any_of(scope_.edges.front().changes, loses_case) && loop_depth(body) <= kMaxPeeledDepth &&
           ir::count_nodes(body) <= kMaxPeeledNodes;
  }

  void trace_pass(staging::Code trip) {
    ir::Region& body = scope_.node->regions.front();
    body = {};
    trace_.control.loop_passes.back().loops_seen.clear();
    for (const Carried& each : carried_) {
      State head{.kind = Kind::poisoned, .poison = each.poison};
      if (!each.poison) {
        const Origin origin = join(loop_origin(loop_), trace_.states.resolve(*each.cell, each.entry).origin);
        const auto add_argument = [&](const ir::Type& type) { return trace_.graph->add_argument(body, type); };
        head = each.joined.receive(body, add_argument, origin);
      }
      trace_.states.write(each.cell, std::move(head));
    }
    const std::size_t branches = trace_.splits().branch_count();
    scope_.trace_region(body, trip);
    has_case_branches_ = trace_.splits().branch_count() > branches;
  }

  /// Makes the head of the loop hold what its back edge brings. Returns whether that changed anything.
  bool widen(const Edge& back) {
    bool changed = false;
    for (const auto& [cell, state] : back.changes) {
      const bool is_new = !positions_.contains(cell.get());
      if (is_new && (same(state, cell->state) || state.kind == Kind::unset)) continue;
      Carried& each = carry(cell);
      if (each.poison) continue;

      JoinedType joined = each.joined;
      joined.add(trace_.states.resolve(*cell, state));
      if (!joined.fits()) each.poison = joined.poison(*cell, join(loop_origin(loop_), ends_by_));
      changed = changed || is_new || each.poison || !joined.is_like(each.joined);
      each.joined = joined;
    }
    return changed;
  }

  State write_flag_at_entry(const Cell& cell) const {
    const CellPtr flag = cell.leaf ? trace_.caller.write_flag(*cell.leaf) : nullptr;
    if (!flag) return {};
    const auto position = positions_.find(flag.get());
    return position != positions_.end() ? carried_[position->second].entry : flag->state;
  }

  /// Gives the node its operands and the back edge its own.
  void connect() {
    ir::Region& outside = *scope_.start.region;
    outside.nodes.pop_back();
    for (const Carried& each : carried_) {
      if (each.poison) {
        store_now(trace_, *each.cell, {&outside, each.entry, write_flag_at_entry(*each.cell)});
      } else {
        each.joined.pass(outside, trace_.states.resolve(*each.cell, each.entry), scope_.node->operands);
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
        store_now(trace_, *each.cell, {back.region, state});
      } else {
        each.joined.pass(*back.region, state, back.region->nodes.back()->operands);
      }
    }
  }

  Trace& trace_;
  Scope scope_;
  std::uint64_t loop_, identity_;
  const Origin& ends_by_;
  std::vector<Carried> carried_;
  std::unordered_map<const Cell*, std::size_t> positions_;
  bool has_case_branches_ = false;  ///< In the latest pass.
};

}  // namespace

void trace_loop_node(Trace& trace, std::uint64_t loop, const Origin& ends_by, staging::Code trip) {
  if (LoopNode(trace, loop, ends_by).build(trip, /*may_peel=*/true)) return;
  const LoopContext peeled(trace, loop);
  if (!trip()) LoopNode(trace, loop, ends_by).build(trip, /*may_peel=*/false);
}

LoopContext::LoopContext(Trace& trace, std::uint64_t distinction)
    : trace_(trace), is_nested_(!trace.control.loop_passes.empty()) {
  if (!is_nested_) return;
  LoopPass& outer = trace.control.loop_passes.back();
  const std::uint64_t identity = mix(mix(~outer.identity, distinction), outer.loops_seen[~distinction]++);
  trace.control.loop_passes.push_back({identity});
}

LoopContext::~LoopContext() {
  if (is_nested_) trace_.control.loop_passes.pop_back();
}

}  // namespace graph::trace
