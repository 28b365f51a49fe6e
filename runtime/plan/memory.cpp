#include "plan/memory.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "plan/liveness.h"
#include "plan/sharing.h"
#include "plan/views.h"

namespace graph::plan {
namespace {

using ir::Value;

/// A bound may be far above what any run needs.
constexpr std::int64_t kMostBoundedElements = std::int64_t{1} << 24;
constexpr std::int64_t kMostCopiedElements = 4096;

/// Large buffers get a little slack, so that the streams of one kernel do not all fall into the same cache sets.
std::size_t footprint(std::size_t bytes) {
  constexpr std::size_t kPage = 4096;
  constexpr std::size_t kSlack = 5 * kAlignment;
  return (bytes + kAlignment - 1) / kAlignment * kAlignment + (bytes >= kPage ? kSlack : 0);
}

class MemoryPlanner {
 public:
  explicit MemoryPlanner(Plan& plan) : plan_(plan), liveness_(find_liveness(plan)) {}

  void run(const Options& options) {
    place_bounded_values();
    place_fixed_values();
    if (options.moves_addresses) place_views();
    place_shared_values();
    for (const TimedStep& timed : liveness_.steps) {
      order_copies(*timed.step, timed.time);
      find_last_uses(*timed.step, timed.time);
    }
    if (options.moves_addresses) trade_places();
    drop_idle_kernels(plan_.steps);
    lay_out_arena();
  }

 private:
  std::size_t add_buffer(Buffer buffer) {
    if (buffer.storage == Storage::slot) buffer.position = plan_.slot_count++;
    plan_.buffers.push_back(buffer);
    lifetimes_.emplace_back();
    return plan_.buffers.size() - 1;
  }

  std::size_t add_buffer(const Value* value, Storage storage, std::size_t position = 0) {
    const std::int64_t room = is_open(value) ? plan_[value].most_elements.value_or(0) : elements(value);
    return add_buffer(
        {storage, value->type.dtype, static_cast<std::size_t>(room) * dtype_size(value->type.dtype), position});
  }

  /// An open value needs no array of its own if it has a bound, and only generated code meets it.
  void place_bounded_values() {
    const auto is_generated = [](const Step& step) {
      return step.kind == StepKind::kernel || step.kind == StepKind::matmul || step.kind == StepKind::write;
    };
    const auto keep_slot = [&](const Value* value) { plan_[value].in_slot = is_open(value); };
    std::vector<Move> changes;
    for (const TimedStep& timed : liveness_.steps) {
      for (const Value* value : timed.step->writes) {
        const std::optional<std::int64_t> most = plan_[value].most_elements;
        if (is_generated(*timed.step) && most && *most <= kMostBoundedElements) plan_[value].in_slot = false;
      }
      for (const Read& read : timed.step->reads) {
        if (!is_generated(*timed.step)) keep_slot(read.value);
      }
      for (const Move& move : timed.step->moves) {
        if (timed.step->kind == StepKind::write && is_cheap_in_arena(move, timed.time)) {
          changes.push_back(move);
          continue;
        }
        keep_slot(move.from);
        keep_slot(move.to);
      }
    }
    // What is changed in place has a slot both before and after, or neither.
    const auto is_mixed = [&](const Move& move) { return plan_.in_slot(move.from) != plan_.in_slot(move.to); };
    while (std::ranges::any_of(changes, is_mixed)) {
      for (const Move& move : changes) {
        if (!is_mixed(move)) continue;
        keep_slot(move.from);
        keep_slot(move.to);
      }
      std::ranges::reverse(changes);
    }
  }

  /// For a write into an open value. If the old elements are still needed, all that the bound allows is copied.
  bool is_cheap_in_arena(const Move& move, std::size_t time) const {
    const std::optional<std::int64_t> most = plan_[move.to].most_elements;
    return is_open(move.to) && most && most == plan_[move.from].most_elements &&
           (*most <= kMostCopiedElements || !is_live(move.from, time + 2));
  }

  /// Lifetimes cover whole steps, so that what one step reads and writes never overlaps in part.
  void keep(std::size_t buffer, const Interval& interval) {
    const Interval steps{interval.first / 2, interval.last / 2};
    std::optional<Interval>& lifetime = lifetimes_[buffer];
    lifetime =
        lifetime ? Interval{std::min(lifetime->first, steps.first), std::max(lifetime->last, steps.last)} : steps;
  }

  void place_in_registers(const std::vector<Value*>& values) {
    for (const Value* value : values) {
      if (plan_.is_stored(value) && is_tiny(value)) plan_[value].buffer = add_buffer(value, Storage::registers);
    }
  }

  void place_fixed_values() {
    const ir::Region& body = plan_.graph->body;
    place_in_registers(body.arguments);
    place_in_registers(plan_.exit.arguments);
    for (std::size_t position = 0; position < body.arguments.size(); ++position) {
      const Value* input = body.arguments[position];
      if (!is_tiny(input) && !is_open(input)) plan_[input].buffer = add_buffer(input, Storage::input, position);
    }
    ir::for_each_node(body, [&](const ir::Node& node) {
      for (const ir::Region& region : node.regions) place_in_registers(region.arguments);
      if (node.op != ir::Op::constant) {
        place_in_registers(node.results);
      } else if (plan_.is_stored(node.result())) {
        plan_[node.result()].buffer = add_buffer(node.result(), Storage::constant, plan_.constants.size());
        plan_.constants.push_back(&node.constant);
      }
    });
  }

  /// From here on they are like inputs, which nothing takes over.
  void place_views() {
    for (const Value* view : find_views(liveness_)) {
      plan_[view].buffer = add_buffer(view, Storage::view);
      liveness_.intervals[view->id].clear();
    }
    std::erase_if(liveness_.values, [&](const Value* value) { return liveness_.intervals[value->id].empty(); });
  }

  void place_shared_values() {
    const std::vector<std::size_t> leaders = share_buffers(plan_, liveness_);
    std::unordered_map<std::size_t, std::size_t> buffers;
    for (std::size_t position = 0; position < plan_.exit.arguments.size(); ++position) {
      const Value* result = plan_.exit.arguments[position];
      if (!is_tiny(result) && !is_open(result))
        buffers[leaders[result->id]] = add_buffer(result, Storage::result, position);
    }
    for (const std::size_t own : plan_.graph->own_inputs) {
      const Value* input = plan_.graph->body.arguments[own];
      buffers.try_emplace(leaders[input->id], plan_[input].buffer);
    }
    for (const Value* value : liveness_.values) {
      const auto [group, is_new] = buffers.try_emplace(leaders[value->id]);
      if (is_new) group->second = add_buffer(value, plan_.in_slot(value) ? Storage::slot : Storage::arena);
      plan_[value].buffer = group->second;
      for (const Interval& interval : liveness_.intervals[value->id]) keep(group->second, interval);
    }
  }

  /// A buffer is overwritten only once every copy out of it is done. A cycle is broken with a spare buffer.
  void order_copies(Step& step, std::size_t time) {
    std::vector<Copy> pending;
    std::unordered_map<std::size_t, int> readers;
    for (const Move& move : step.moves) {
      const Copy copy{plan_[move.from].buffer, plan_[move.to].buffer};
      if (is_tiny(move.to) || copy.from == copy.to) continue;
      pending.push_back(copy);
      ++readers[copy.from];
    }
    while (!pending.empty()) {
      const auto safe = std::ranges::find_if(pending, [&](const Copy& copy) { return readers[copy.to] == 0; });
      if (safe != pending.end()) {
        --readers[safe->from];
        step.copies.push_back(*safe);
        pending.erase(safe);
        continue;
      }
      // Only cycles are left, so this source has no other reader.
      Copy& blocked = pending.front();
      Buffer spare = plan_.buffers[blocked.from];
      if (spare.storage != Storage::slot) spare.storage = Storage::arena;
      step.copies.push_back({blocked.from, add_buffer(spare)});
      --readers[blocked.from];
      blocked.from = step.copies.back().to;
    }
    for (const Copy& copy : step.copies) keep(copy.to, {time, time});
  }

  bool is_live(const Value* value, std::size_t time) const {
    const std::vector<Interval>& intervals = liveness_.intervals[value->id];
    const auto interval = std::ranges::lower_bound(intervals, time, {}, &Interval::last);
    return interval != intervals.end() && interval->first <= time;
  }

  void find_last_uses(Step& step, std::size_t time) const {
    std::unordered_set<std::size_t> needed;
    for (const auto [from, to] : step.moves) {
      if (is_live(from, time + 1) || plan_[from].buffer == plan_[to].buffer) needed.insert(plan_[from].buffer);
    }
    for (auto copy = step.copies.rbegin(); copy != step.copies.rend(); ++copy) {
      copy->is_last_use = needed.insert(copy->from).second;
    }
    if (plan_.slot_count == 0 || ir::has_regions(step.node->op) || step.kind == StepKind::jump) return;
    for (const Read& read : step.reads) {
      const std::size_t buffer = plan_[read.value].buffer;
      const bool is_replaced = !step.writes.empty() && plan_[step.writes.front()].buffer == buffer;
      if (plan_.in_slot(read.value) && !is_live(read.value, time + 2) && !is_replaced) step.releases.push_back(buffer);
    }
  }

  /// A jump inside a loop need not copy a buffer that it is the last to read. Buffers that swap with one another may
  /// each lie in the place of any, so all get one lifetime.
  void trade_places() {
    std::vector<std::size_t> leaders(plan_.buffers.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader = [&](std::size_t buffer) {
      while (leaders[buffer] != buffer) buffer = leaders[buffer] = leaders[leaders[buffer]];
      return buffer;
    };
    const auto is_in = [&](Storage storage, std::size_t buffer) { return plan_.buffers[buffer].storage == storage; };
    std::unordered_set<std::size_t> of_inputs;
    for (const std::size_t own : plan_.graph->own_inputs)
      of_inputs.insert(plan_[plan_.graph->body.arguments[own]].buffer);
    const bool spares_inputs = may_run_out_of_memory(liveness_);
    const auto is_own = [&](std::size_t buffer) {
      if (of_inputs.contains(buffer)) return !spares_inputs;
      return is_in(Storage::arena, buffer) || is_in(Storage::result, buffer);
    };
    for (const TimedStep& timed : liveness_.steps) {
      if (timed.loop_depth == 0 || timed.step->kind != StepKind::jump || timed.step->node->op == ir::Op::finish)
        continue;
      for (Copy& copy : timed.step->copies) {
        if (!copy.is_last_use || !is_own(copy.from) || !is_own(copy.to)) continue;
        leaders[leader(copy.to)] = leader(copy.from);
        copy.trades_places = plan_.buffers[copy.from].trades_places = plan_.buffers[copy.to].trades_places = true;
      }
    }
    for (std::size_t buffer = 0; buffer < leaders.size(); ++buffer) {
      if (const std::optional<Interval> own = lifetimes_[buffer]) keep(leader(buffer), {2 * own->first, 2 * own->last});
    }
    for (std::size_t buffer = 0; buffer < leaders.size(); ++buffer) lifetimes_[buffer] = lifetimes_[leader(buffer)];
  }

  /// A reshape that took over its operand's buffer has nothing to do.
  bool is_idle(const Step& step) const {
    if (step.kind != StepKind::kernel) return false;
    if (step.writes.empty()) return true;
    if (step.members.size() != 1) return false;
    const Value* source = step.node->result();
    while (source->node != nullptr && source->node->op == ir::Op::reshape) {
      source = source->node->operands[0];
      if (plan_.is_stored(source)) return plan_[source].buffer == plan_[step.node->result()].buffer;
    }
    return false;
  }

  void drop_idle_kernels(Steps& steps) {
    std::erase_if(steps, [&](const Step& step) { return is_idle(step); });
    for (Step& step : steps) {
      for (Steps& region : step.regions) drop_idle_kernels(region);
    }
  }

  /// First fit, in the order in which the buffers come alive.
  void lay_out_arena() {
    std::vector<std::pair<Interval, Buffer*>> order;
    for (std::size_t id = 0; id < plan_.buffers.size(); ++id) {
      const std::optional<Interval>& lifetime = lifetimes_[id];
      if (lifetime && plan_.buffers[id].storage == Storage::arena) order.emplace_back(*lifetime, &plan_.buffers[id]);
    }
    std::ranges::sort(order, {}, [](const auto& entry) { return std::pair(entry.first.first, entry.second); });
    struct Tenant {
      std::size_t end;
      std::size_t leaves;
    };
    std::map<std::size_t, Tenant> tenants;
    for (const auto& [lifetime, buffer] : order) {
      std::erase_if(tenants, [now = lifetime.first](const auto& tenant) { return tenant.second.leaves < now; });
      const std::size_t size = footprint(buffer->bytes);
      std::size_t offset = 0;
      for (const auto& [start, tenant] : tenants) {
        if (offset + size <= start) break;
        offset = tenant.end;
      }
      buffer->position = offset;
      tenants[offset] = {offset + size, lifetime.last};
      plan_.arena_bytes = std::max(plan_.arena_bytes, offset + size);
    }
  }

  Plan& plan_;
  Liveness liveness_;
  std::vector<std::optional<Interval>> lifetimes_;
};

}  // namespace

void plan_memory(Plan& plan, const Options& options) { MemoryPlanner(plan).run(options); }

}  // namespace graph::plan
