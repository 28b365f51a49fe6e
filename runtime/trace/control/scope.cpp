#include "trace/control/scope.h"

#include <algorithm>
#include <exception>
#include <new>
#include <unordered_map>
#include <utility>

#include "graph/error.hpp"
#include "trace/control/cleanups.h"
#include "trace/control/join.h"
#include "trace/hash.h"

namespace graph::trace {

Scope::Scope(Trace& owner, Kind scope_kind)
    : kind(scope_kind),
      location(owner.location()),
      opened(owner.memory.tick()),
      site(mix(mix(owner.calls.innermost().path, location.line), static_cast<std::uint64_t>(kind))),
      trace_(owner) {
  if (!trace_.control.scopes.empty() && trace_.control.scopes.back()->splits == Splitting::any_within)
    splits = Splitting::any_within;
  trace_.control.scopes.push_back(this);
}

void Scope::stage(ir::Op op, std::vector<ir::Value*> operands, Origin condition) {
  staged = true;
  control = condition;
  start = {trace_.region, trace_.region->nodes.size(), trace_.memory.mark(), trace_.graph->value_count(),
           trace_.memory.tick()};
  node = Trace::append(*trace_.region, trace_.graph->make_node(op, std::move(operands), location));
}

bool Scope::run_path(staging::Code code) {
  try {
    const bool left =
        kind != Kind::fork && trace_.specialisations.forks(site) ? trace_.splits().run_forked(code) : code();
    trace_.throw_deferred();
    return left;
  } catch (const PathEnded&) {  // NOLINT(bugprone-empty-catch): the failing check is in the graph already.
  } catch (const Error& error) {
    // Only a loop's being staged made this a condition of the graph. Eager code might never get to the error.
    if (staged && kind != Kind::loop && control.kind == Origin::Kind::loop) {
      trace_.specialisations.unroll_further(control.loop, Unrolling::whole, error.what());
    }
    // Eager code throws it only when a split tensor has that case, and most runs will not.
    if (!trace_.splits().is_in_narrow_case()) throw;
    if (trace_.specialisations.fix_sizes_after(error)) throw Restart{};
    fail_with_error(trace_, error);
  } catch (const InternalError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    // Library code threw, as `vector::at` does. Eager code throws it only on this path, and after the effects so far.
    run_cleanups(trace_, 0);
    trace_.fail([thrown = std::current_exception()] { std::rethrow_exception(thrown); });
  }
  trace_.control.leaving_to = nullptr;
  return true;
}

void Scope::add_edge() {
  const auto self = std::ranges::find(trace_.control.scopes, this);
  const auto is_staged = [](const Scope* scope) { return scope->staged; };
  if (!staged) {
    start = (*std::find_if(self, trace_.control.scopes.end(), is_staged))->start;
    node = trace_.graph->make_node(ir::Op::block, {}, location);
    staged = true;
  }
  Origin condition;
  for (auto scope = self; scope != trace_.control.scopes.end(); ++scope) {
    if ((*scope)->staged) condition = join(condition, (*scope)->control);
    if ((*scope)->kind == Kind::fork) splits = std::max(splits, Splitting::any);
  }
  if (kind != Kind::loop) control = join(control, condition);

  ir::Node* jump = trace_.graph->make_node(kind == Kind::loop ? ir::Op::repeat : ir::Op::leave, {}, trace_.location());
  jump->target = node;
  Trace::append(*trace_.region, jump);
  edges.push_back({trace_.region, trace_.memory.changes(start.journal, start.clock), condition});
}

void Scope::end_path(bool left) {
  if (Scope* target = left ? std::exchange(trace_.control.leaving_to, nullptr) : this) {
    target->add_edge();
  } else {
    Trace::append(*trace_.region, trace_.graph->make_node(ir::Op::unreachable, {}, location));
  }
  trace_.memory.roll_back(start.journal);
  trace_.region = start.region;
}

void Scope::trace_region(ir::Region& region, staging::Code code) {
  trace_.region = &region;
  trace_.location() = location;
  end_path(run_path(code));
  trace_.location() = location;
}

bool Scope::run(staging::Code code) {
  const bool left = run_path(code);
  if (!staged) {
    if (!left || trace_.control.leaving_to != this) return left;
    trace_.control.leaving_to = nullptr;
    return false;
  }
  std::vector<ir::Node*>& nodes = start.region->nodes;
  ir::Region& block = node->regions.front();
  block.nodes.assign(nodes.begin() + static_cast<std::ptrdiff_t>(start.node), nodes.end());
  nodes.resize(start.node);
  nodes.push_back(node);
  trace_.region = &block;
  end_path(left);
  return join_edges();
}

bool Scope::join_edges() {
  staged = false;
  if (edges.empty()) return true;

  std::vector<CellPtr> cells;
  std::unordered_map<const Cell*, std::vector<Arrival>> arrivals;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    for (Change& change : edges[i].changes) {
      if (!change.cell->alive) continue;
      const auto [found, is_new] = arrivals.try_emplace(change.cell.get());
      if (is_new) {
        cells.push_back(change.cell);
        for (const Edge& edge : edges) found->second.push_back({edge.region, change.cell->state});
      }
      found->second[i].state = std::move(change.state);
    }
  }
  for (const CellPtr& cell : cells) {
    const CellPtr flag = cell->leaf ? trace_.caller.write_flag(*cell->leaf) : nullptr;
    const auto changed = arrivals.find(flag.get());
    for (std::size_t i = 0; flag && i < edges.size(); ++i) {
      arrivals.at(cell.get())[i].write_flag = changed != arrivals.end() ? changed->second[i].state : flag->state;
    }
  }
  for (const CellPtr& cell : cells)
    trace_.states.write(cell, join_at_end(trace_, *this, *cell, arrivals.at(cell.get())));
  return false;
}

bool leave(Scope& target) {
  return leave(target, [] {});
}

bool leave(Scope& target, staging::Callback<void> last) {
  Trace& trace = Trace::current();
  if (!trace.control.cleanups.empty()) {
    run_cleanups(trace, static_cast<std::size_t>(std::ranges::find(trace.control.scopes, &target) -
                                                 trace.control.scopes.begin()));
  }
  last();
  trace.control.leaving_to = &target;
  return true;
}

Scope& innermost(Scope::Kind kind) {
  const std::vector<Scope*>& scopes = Trace::current().control.scopes;
  const auto found = std::find_if(scopes.rbegin(), scopes.rend(), [&](const Scope* s) { return s->kind == kind; });
  if (found == scopes.rend()) throw InternalError("a jump has no target");
  return **found;
}

}  // namespace graph::trace
