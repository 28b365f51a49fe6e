#include "batching/independent_work.h"

#include <algorithm>
#include <map>
#include <utility>

#include "batching/costs.h"
#include "ir/copy.h"
#include "ir/sizes.h"

namespace graph::batching {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;
using Nodes = std::vector<Node*>;

constexpr std::int64_t kLargestGuess = 64;
/// An op of this many elements is shared among the threads already.
constexpr std::int64_t kLargeOp = std::int64_t{1} << 16;

template <class Visitor>
void for_each_in(const Nodes& nodes, const Visitor& visit) {
  ir::for_each_node(ir::Region{{}, nodes}, visit);
}

bool any_in(const Nodes& nodes, const std::function<bool(const Node&)>& test) {
  bool found = false;
  for_each_in(nodes, [&](const Node& node) { found = found || test(node); });
  return found;
}

class Finder {
 public:
  Finder(const ir::Graph& graph, Node& loop, const CountedLoop& counted, double fewest_cycles)
      : graph_(graph), body_(loop.regions.front()), counted_(counted), fewest_cycles_(fewest_cycles) {}

  std::optional<IndependentWork> run() && {
    guess_memory();
    guess_windows();
    ir::for_each_node(body_, [&](const Node& node) {
      if (ir::is_primitive(node.op) && std::ranges::all_of(node.operands, [&](auto* x) { return is_known(x); }))
        known_.insert(node.results.begin(), node.results.end());
    });
    search(body_);
    return std::move(best_);
  }

 private:
  bool is_known(const Value* value) const {
    return counted_.follows_from_counters(value) || guesses_.contains(value) || known_.contains(value);
  }
  bool are_counted(std::span<Value* const> values) const {
    return std::ranges::all_of(values, [&](const Value* each) { return counted_.follows_from_counters(each); });
  }

  /// Memory may be read ahead only as far as the loop is sure to get.
  void guess_memory() {
    const Path& on = counted_.continuation();
    reads_ahead_ = !on.may_end && !on.may_skip;
    ir::for_each_node(body_, [&](const Node& node) {
      reads_ahead_ &= node.op != Op::host_call;
      if (node.op == Op::write_memory) writes_.push_back(&node);
    });
    for (const Node* node : body_.nodes) {
      if (node->op == Op::check && are_counted({node->operands.data(), 1})) checks_.push_back(node);
    }
    if (!reads_ahead_) return;
    for (const Node* node : body_.nodes) {
      if (!escapes_of(*node).empty()) return;
      if (node->op != Op::read_memory || node->operands.size() != 2 || !are_counted(node->operands)) continue;
      const auto feeds_later_trip = [&](const Node* write) {
        return write->operands[0] == node->operands[0] && !is_same_element(write->operands[1], node->operands[1]);
      };
      if (std::ranges::none_of(writes_, feeds_later_trip)) guesses_.insert(node->result());
    }
  }

  /// Whether the work may have it. The loop's writes should go to other arrays, which only a run can confirm.
  bool is_plain_read(const Node& node) const {
    const auto is_elsewhere = [&](const Node* write) {
      return write->operands[0] != node.operands[0] && counted_.is_invariant(write->operands[0]) &&
             are_counted({&write->operands[1], 1}) && write->operands[2]->type.shape.empty();
    };
    return reads_ahead_ && node.op == Op::read_memory && node.operands.size() == 2 &&
           !guesses_.contains(node.result()) && std::ranges::all_of(writes_, is_elsewhere);
  }

  /// An array's index is checked before its read, so that check must come along or be foreseen. A pointer's is not,
  /// and may be wrong after any exception.
  bool are_reads_safe(const IndependentWork& work, const Nodes& reads) const {
    const bool is_unchecked = std::ranges::any_of(reads, [](const Node* each) { return each->effect.is_unchecked; });
    bool is_safe = true, is_before = true;
    ir::for_each_node(body_, [&](const Node& node) {
      is_before &= &node != work.nodes.front();
      if (node.op == Op::check && (is_before || is_unchecked)) is_safe &= std::ranges::count(checks_, &node) > 0;
    });
    return is_safe;
  }

  /// Two fields of one struct count as the same.
  bool is_same_element(const Value* a, const Value* b) const {
    const auto without_constant = [](const Value* offset) {
      const Node* sum = offset->node;
      for (std::size_t side = 0; sum != nullptr && sum->op == Op::add && side < 2; ++side) {
        if (sum->operands[side]->node != nullptr && sum->operands[side]->node->op == Op::constant)
          return static_cast<const Value*>(sum->operands[1 - side]);
      }
      return offset;
    };
    return !counted_.is_invariant(a) && without_constant(a) == without_constant(b);
  }

  /// As in `x[i] = f(x[i])`.
  void guess_windows() {
    Nodes slices, writes;
    ir::for_each_node(body_, [&](Node& node) {
      if (ir::changes_operand(node.op)) writes.push_back(&node);
      const bool is_of_carry = node.op == Op::slice && std::ranges::count(body_.arguments, node.operands.front()) > 0;
      if (is_of_carry && !ir::is_open(node.result()->type) && node.result()->type.shape.elements() <= kLargestGuess &&
          are_counted(std::span(node.operands).subspan(1)))
        slices.push_back(&node);
    });
    for (const Node* slice : slices) {
      const auto is_alike = [&](const Node* write) { return write->result()->type == slice->operands.front()->type; };
      const auto stays_there = [&](const Node* write) {
        for (std::size_t start = 1; write->op == Op::update && start < slice->operands.size(); ++start) {
          if (slice->operands[start] == write->operands[start + 1] && !counted_.is_invariant(slice->operands[start]))
            return write->operands[1]->type.shape[start - 1] == 1;
        }
        return !is_alike(write);
      };
      if (std::ranges::any_of(writes, is_alike) && std::ranges::all_of(writes, stays_there))
        guesses_.insert(slice->result());
    }
  }

  /// The work that is being gathered.
  struct Run {
    IndependentWork work;
    ValueSet own{}, put_off{};
  };

  void search(ir::Region& region) {
    Run run{{&region}};
    for (std::size_t i = 0; i < region.nodes.size(); ++i) {
      Node& node = *region.nodes[i];
      if (!ir::is_terminator(node.op) && take(node, run)) continue;
      run.work.end = i;
      consider(std::move(run.work));
      run = {{&region, i + 1}};
      if (node.op == Op::loop) continue;
      for (ir::Region& nested : node.regions) search(nested);
    }
  }

  bool take(Node& node, Run& run) {
    const auto uses = [&](const ValueSet& values) {
      return any_in({&node}, [&](const Node& each) {
        return std::ranges::any_of(each.operands, [&](const Value* x) { return values.contains(x); });
      });
    };
    const auto add = [&](Nodes& nodes, ValueSet* values) {
      nodes.push_back(&node);
      if (values != nullptr) values->insert(node.results.begin(), node.results.end());
      return true;
    };
    if (node.op == Op::constant) return add(run.work.before, nullptr);
    const bool is_independent = std::ranges::all_of(
        inputs_of(node), [&](const Value* input) { return is_known(input) || run.own.contains(input); });
    if (ir::is_primitive(node.op)) {
      const bool may_move_up = !ir::has_open_type(node) && !uses(run.own) && !uses(run.put_off);
      // An index is quicker to compute than to look up.
      const bool is_index = ir::is_elementwise(node.op) && !is_floating(node.result()->type.dtype) &&
                            counted_.follows_from_counters(node.result());
      if (may_move_up && (!is_independent || is_index)) return add(run.work.before, nullptr);
      if (guesses_.contains(node.result())) return false;
      return is_independent && !uses(run.put_off) ? add(run.work.nodes, &run.own) : add(run.work.after, &run.put_off);
    }
    const auto has_effect = [&](const Node& each) {
      return ir::is_effect(each.op) && each.op != Op::check && !is_plain_read(each);
    };
    if (!is_independent || uses(run.put_off) || any_in({&node}, has_effect)) return false;
    if (!escapes_of(node).empty() && !any_in({&node}, [](const Node& each) { return each.op == Op::loop; }))
      return false;
    return add(run.work.nodes, &run.own);
  }

  void consider(IndependentWork work) {
    work.cycles = cycles_alone(work.nodes);
    if (work.cycles < (best_ ? best_->cycles : fewest_cycles_) || !has_own_stacks(work.nodes)) return;
    const auto is_large = [](const Node& node) {
      const auto is_so = [](const Value* x) { return detail::with_open_as(x->type.shape, 1).elements() >= kLargeOp; };
      const bool reads_all =
          ir::is_primitive(node.op) && node.op != Op::slice && node.op != Op::gather && node.op != Op::size;
      return std::ranges::any_of(node.results, is_so) || (reads_all && std::ranges::any_of(node.operands, is_so));
    };
    const Path path = counted_.path_to(*work.region->nodes[work.begin], [&](auto* x) { return is_known(x); });
    if (path.may_skip || any_in(work.nodes, is_large) || !find_outputs(work)) return;
    work.guards = path.conditions;
    find_guesses(work);
    Nodes reads;
    for_each_in(work.nodes, [&](Node& node) {
      if (node.op == Op::read_memory) reads.push_back(&node);
    });
    if (!reads.empty()) work.writes = writes_;
    for (const Value* guess : work.guesses) {
      if (guess->node->op == Op::read_memory) reads.push_back(guess->node);
    }
    if (!reads.empty() && !are_reads_safe(work, reads)) return;
    for (std::size_t i = 0; !reads.empty() && i < checks_.size(); ++i)
      work.checks.push_back(checks_[i]->operands.front());
    best_ = std::move(work);
  }

  /// A gradient pops in a later loop what it has pushed, and a recursion in the same one. Anything else may be meant
  /// for another trip.
  bool has_own_stacks(const Nodes& nodes) const {
    std::map<std::size_t, std::size_t> uses;
    bool pops_first = false;
    for_each_in(nodes, [&](const Node& node) {
      if (ir::uses_stack(node.op) && uses[node.stack]++ == 0) pops_first |= node.op == Op::pop;
    });
    if (uses.empty()) return true;
    ir::for_each_node(graph_.body, [&](const Node& node) {
      if (ir::uses_stack(node.op) && uses.contains(node.stack)) --uses[node.stack];
    });
    const Path& on = counted_.continuation();
    return !pops_first && !on.may_skip && std::ranges::all_of(uses, [](const auto& each) { return each.second == 0; });
  }

  /// Returns whether all that the nodes give out has a fixed size.
  static bool find_outputs(IndependentWork& work) {
    Nodes later = work.after;
    later.insert(later.end(), work.region->nodes.begin() + static_cast<std::ptrdiff_t>(work.end),
                 work.region->nodes.end());
    const std::vector<Value*> used = ir::free_values(later, {}), outside = ir::free_values(work.nodes, {});
    bool is_fixed = true;
    for (const Node* node : work.nodes) {
      for (Value* result : node->results) {
        if (std::ranges::count(used, result) > 0) work.outputs.push_back(result);
      }
      for (const Node* jump : escapes_of(*node)) {
        for (const Value* x : jump->operands) is_fixed &= !ir::is_open(x->type) || std::ranges::count(outside, x) > 0;
      }
    }
    return is_fixed && std::ranges::none_of(work.outputs, [](const Value* x) { return ir::is_open(x->type); });
  }

  void find_guesses(IndependentWork& work) const {
    Node all;
    all.regions = {{{}, work.nodes}};
    std::vector<Value*> inputs = inputs_of(all);
    for (const Condition& guard : work.guards) inputs.push_back(guard.value);
    for (const Node* node : counted_.nodes_behind(inputs)) {
      if (guesses_.contains(node->result())) work.guesses.push_back(node->result());
    }
  }

  const ir::Graph& graph_;
  ir::Region& body_;
  const CountedLoop& counted_;
  double fewest_cycles_;
  ValueSet guesses_, known_;
  std::vector<const Node*> checks_, writes_;  ///< Only the checks that the counters decide.
  bool reads_ahead_ = false;
  std::optional<IndependentWork> best_;
};

}  // namespace

std::vector<Value*> inputs_of(const Node& node) {
  const std::vector<Node*> escapes = escapes_of(node);
  ValueSet seen;
  std::vector<Value*> inputs;
  const auto visit = [&](const Node& each) {
    for (const ir::Region& region : each.regions) seen.insert(region.arguments.begin(), region.arguments.end());
    seen.insert(each.results.begin(), each.results.end());
    if (ir::is_terminator(each.op) && std::ranges::count(escapes, &each) > 0) return;
    for (Value* operand : std::span(each.operands).first(each.op == Op::check ? 1 : each.operands.size())) {
      if (seen.insert(operand).second) inputs.push_back(operand);
    }
  };
  visit(node);
  for (const ir::Region& region : node.regions) ir::for_each_node(region, visit);
  return inputs;
}

std::optional<IndependentWork> find_independent_work(const ir::Graph& graph, Node& loop, const CountedLoop& counted,
                                                     double fewest_cycles) {
  return Finder(graph, loop, counted, fewest_cycles).run();
}

}  // namespace graph::batching
