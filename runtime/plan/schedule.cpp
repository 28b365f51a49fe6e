#include "plan/schedule.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/sizes.h"
#include "plan/expression.h"

namespace graph::plan {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// How many kernels back work may move. It then holds its result for longer, unless that replaces a state.
constexpr std::size_t kOpenKernels = 6, kOpenKernelsForStates = 512;
constexpr std::size_t kMaxKernelNodes = 128;
constexpr std::size_t kMaxKernelReads = 24;
constexpr std::ptrdiff_t kMaxKernelReductions = 4;
/// A deeper product is summed in blocks, and takes so long that one more pass over its result matters little.
constexpr std::int64_t kDeepestWithEpilogue = 128;
/// The code is repeated for each vector of a tile.
constexpr std::size_t kMaxEpilogueNodes = 10;
constexpr int kMaxEpilogueWork = 6;

Space space_of(const Plan& plan, const Node& node) {
  if (!ir::is_reduction(node.op)) return {.inner = plan.count(node.result())};
  const Sizes shape = plan.shape(node.operands[0]);
  const auto axis = static_cast<std::size_t>(node.attributes.axis);
  return {product_of(std::span(shape).first(axis)), shape[axis], product_of(std::span(shape).subspan(axis + 1)), true};
}

StepKind kind_of(const Plan& plan, const Node& node) {
  const Op op = node.op;
  if (plan.is_called(node)) return StepKind::call;
  if (is_fusible(op) || ir::is_reduction(op)) return StepKind::kernel;
  if (op == Op::matmul) return StepKind::matmul;
  if (ir::is_primitive(op)) return StepKind::write;
  if (ir::is_effect(op)) return StepKind::effect;
  if (ir::uses_stack(op)) return StepKind::stack;
  if (ir::is_terminator(op)) return StepKind::jump;
  if (op == Op::block) return StepKind::block;
  return op == Op::branch ? StepKind::branch : StepKind::loop;
}

bool is_tiny_work(const Node& node) {
  if (ir::is_reduction(node.op)) return is_tiny(node.operands[0]);
  if (ir::changes_operand(node.op)) return is_tiny(node.operands[node.op == Op::update ? 1 : 2]);
  return node.op != Op::matmul && is_tiny(node.result());
}

/// A step while its region is being ordered. Each has a turn of its own, except for tiny kernels: they are `movable`,
/// and run just before the step whose turn they share.
struct Entry {
  Step step;
  Expression expression;
  std::size_t turn = 0;
  bool movable = false;
};

class Scheduler {
 public:
  Scheduler(Plan& plan, const Options& options) : plan_(plan), options_(options), sources_(plan.values.size()) {}

  Steps schedule(const ir::Region& region) {
    std::deque<Entry> entries;
    std::vector<Entry*> open;
    for (Node* node : region.nodes) {
      if (node->op == Op::constant) continue;
      if (!ir::is_primitive(node->op)) {
        entries.push_back(control_entry(*node));
        // Work must not move above a region, which may jump past it.
        if (ir::has_regions(node->op)) open.clear();
      } else if (std::ranges::any_of(node->results, [&](const Value* each) { return plan_.is_stored(each); })) {
        Entry entry = primitive_entry(*node);
        const bool joinable = entry.step.kind == StepKind::kernel && !entry.movable;
        if (joinable && join_any(open, entry)) continue;
        record(entries.emplace_back(std::move(entry)));
        if (joinable || takes_epilogue(*node)) open.push_back(&entries.back());
      }
    }
    for (const Entry& entry : entries) {
      for (const Node* member : entry.step.members) sources_[member->result()->id].entry = nullptr;
    }
    return in_order(entries);
  }

 private:
  struct Source {
    Entry* entry = nullptr;  ///< The kernel that computes the value, while its region is being ordered.
    std::size_t ready = 0;   ///< The last turn that the value must wait for.
  };

  static Step completed(Entry entry) {
    entry.step.reads = std::move(entry.expression.reads);
    return std::move(entry.step);
  }

  static Steps in_order(std::deque<Entry>& entries) {
    std::vector<std::tuple<std::size_t, bool, std::size_t>> order;
    order.reserve(entries.size());
    for (const Entry& entry : entries) order.emplace_back(entry.turn, !entry.movable, order.size());
    std::ranges::sort(order);
    Steps steps;
    steps.reserve(entries.size());
    for (const auto& [turn, is_last, position] : order) steps.push_back(completed(std::move(entries[position])));
    return steps;
  }

  Entry entry_for(const Node& node) const {
    Entry entry;
    entry.step.kind = kind_of(plan_, node);
    entry.step.node = &node;
    return entry;
  }

  bool takes_epilogue(const Node& node) const {
    return options_.has_epilogues && node.op == Op::matmul && !ir::has_open_type(node) && !is_tiny(node.result()) &&
           node.operands[0]->type.shape.back() <= kDeepestWithEpilogue;
  }

  bool is_epilogue_of(const Entry& product, const Entry& entry) const {
    const auto is_simple = [](const Node* node) {
      return ir::is_elementwise(node->op) || node->op == Op::reshape || node->op == Op::broadcast;
    };
    const Expression& expression = entry.expression;
    return product.step.members.size() == 1 && expression.nodes.size() <= kMaxEpilogueNodes &&
           expression.work <= kMaxEpilogueWork && std::ranges::all_of(expression.nodes, is_simple) &&
           std::ranges::find(expression.reads, product.step.node->result(), &Read::value) != expression.reads.end();
  }

  Entry primitive_entry(const Node& node) const {
    Entry entry = entry_for(node);
    entry.expression = expression_of(plan_, node);
    entry.step.tiny = is_tiny_work(node);
    entry.step.writes.assign(node.results.begin(), node.results.end());
    if (takes_over_operand(plan_, node)) entry.step.moves = {{node.operands[0], node.result()}};
    if (entry.step.kind == StepKind::kernel || takes_epilogue(node)) {
      entry.step.members = {&node};
      entry.step.space = space_of(plan_, node);
      entry.movable = entry.step.tiny;
    }
    return entry;
  }

  /// The turn of the last check that the entry may rely on.
  std::size_t checked_by(const Entry& entry) const {
    const auto needs_checks = [&](const Node* node) { return plan_[node->result()].needs_checks; };
    return std::ranges::any_of(entry.expression.nodes, needs_checks) ? last_check_ : 0;
  }

  void record(Entry& entry) {
    entry.turn = entry.movable ? turn_ + 1 : ++turn_;
    Source& source = sources_[entry.step.node->result()->id];
    source.entry = entry.step.members.empty() ? nullptr : &entry;
    source.ready = entry.movable ? checked_by(entry) : entry.turn;
    for (const Read& read : entry.expression.reads)
      source.ready = std::max(source.ready, sources_[read.value->id].ready);
    for (const Value* result : entry.step.node->results) sources_[result->id] = source;
  }

  Entry control_entry(Node& node) {
    Entry entry = entry_for(node);
    entry.turn = ++turn_;
    for (const Value* result : ir::has_regions(node.op) ? std::span<Value*>() : node.results) {
      entry.step.writes.push_back(result);
      sources_[result->id].ready = entry.turn;
    }
    if (node.op == Op::check) {
      last_check_ = entry.turn;
      entry.step.regions.push_back(compute_report(node));
    }
    if (const std::vector<Value*>* receivers = receivers_of(node)) {
      for (std::size_t i = 0; i < node.operands.size(); ++i) {
        if (!is_empty(node.operands[i])) entry.step.moves.push_back({node.operands[i], (*receivers)[i]});
      }
    }
    for (const Value* operand : node.operands) entry.expression.add_value(plan_, operand, true);
    for (const ir::Region& region : node.regions) entry.step.regions.push_back(schedule(region));
    return entry;
  }

  const std::vector<Value*>* receivers_of(const Node& node) const {
    if (node.op == Op::loop) return &node.regions[0].arguments;
    if (node.target != nullptr) return &ir::receivers(node);
    return node.op == Op::finish ? &plan_.exit.arguments : nullptr;
  }

  /// The steps that put a check's fused tensors into buffers, which the check then names in their place.
  Steps compute_report(Node& check) {
    Steps steps;
    for (Value*& operand : check.operands) {
      if (!plan_.is_fused(operand) || is_tiny(operand)) continue;
      const Node* copy = plan_.graph->make_primitive(Op::reshape, {operand}, {.shape = operand->type.shape}, {});
      plan_.values.resize(plan_.graph->value_count());
      sources_.resize(plan_.values.size());
      steps.push_back(completed(primitive_entry(*copy)));
      operand = copy->result();
    }
    return steps;
  }

  /// Whether it looks like the next value of an input or a loop variable, as in an optimiser's step over many tensors.
  static bool updates_state(const Entry& entry) {
    return std::ranges::any_of(entry.expression.reads, [&](const Read& read) {
      return read.aligned && read.value->node == nullptr && read.value->type == entry.step.node->result()->type;
    });
  }

  bool join_any(const std::vector<Entry*>& open, const Entry& entry) {
    const std::size_t reach = updates_state(entry) ? kOpenKernelsForStates : kOpenKernels;
    for (std::size_t age = 1; age <= std::min(open.size(), reach); ++age) {
      Entry& kernel = *open[open.size() - age];
      if (!shares_data(kernel, entry)) continue;
      if (kernel.step.kind == StepKind::matmul && !is_epilogue_of(kernel, entry)) continue;
      if (!has_room(kernel, entry) || !has_same_rows(kernel, entry) || !can_read_in(kernel, entry)) continue;
      join(kernel, entry);
      return true;
    }
    return false;
  }

  static bool has_room(const Entry& kernel, const Entry& entry) {
    const Space& have = kernel.step.space;
    const Space& want = entry.step.space;
    if (have.reduces && want.reduces) {
      const auto reduces = [](const Node* member) { return ir::is_reduction(member->op); };
      if (have != want || std::ranges::count_if(kernel.step.members, reduces) >= kMaxKernelReductions) return false;
    }
    return have.size() == want.size() &&
           kernel.expression.nodes.size() + entry.expression.nodes.size() <= kMaxKernelNodes &&
           kernel.expression.reads.size() + entry.expression.reads.size() <= kMaxKernelReads;
  }

  /// Loops that do not follow an open shape would have to divide by its sizes at each element.
  bool has_same_rows(const Entry& kernel, const Entry& entry) const {
    const auto shape_of = [&](const Node& node) {
      Sizes shape = plan_.shape(ir::is_reduction(node.op) ? node.operands[0] : node.result());
      std::erase(shape, Size(1));
      return shape;
    };
    return entry.step.space.size().is_fixed() || shape_of(*kernel.step.node) == shape_of(*entry.step.node);
  }

  bool can_read_in(const Entry& kernel, const Entry& entry) const {
    return checked_by(entry) < kernel.turn && std::ranges::all_of(
                                                  entry.expression.reads,
                                                  [&](const Read& read) {
                                                    const Source& source = sources_[read.value->id];
                                                    if (source.entry != &kernel) return source.ready < kernel.turn;
                                                    return read.aligned && !ir::is_reduction(read.value->node->op);
                                                  });
  }

  bool shares_data(const Entry& kernel, const Entry& entry) const {
    const std::vector<Read>& known = kernel.expression.reads;
    return std::ranges::any_of(entry.expression.reads, [&](const Read& read) {
      if (sources_[read.value->id].entry == &kernel) return true;
      return !is_tiny(read.value) && std::ranges::find(known, read.value, &Read::value) != known.end();
    });
  }

  void join(Entry& kernel, const Entry& entry) {
    const Node* node = entry.step.node;
    kernel.step.members.push_back(node);
    kernel.step.writes.push_back(node->result());
    if (entry.step.space.reduces) kernel.step.space = entry.step.space;
    std::ranges::copy(entry.expression.nodes, std::back_inserter(kernel.expression.nodes));
    for (const Read& read : entry.expression.reads) {
      if (sources_[read.value->id].entry != &kernel) kernel.expression.add_read(read);
    }
    sources_[node->result()->id] = {&kernel, kernel.turn};
    move_up(entry.expression.reads, kernel.turn);
  }

  /// Brings the tiny kernels that compute these values, and those that they need, to no later than a turn.
  void move_up(std::vector<Read> needed, std::size_t turn) {
    while (!needed.empty()) {
      Entry* entry = sources_[needed.back().value->id].entry;
      needed.pop_back();
      if (entry == nullptr || entry->turn <= turn) continue;
      entry->turn = turn;
      std::ranges::copy(entry->expression.reads, std::back_inserter(needed));
    }
  }

  Plan& plan_;
  const Options& options_;
  std::vector<Source> sources_;
  std::size_t turn_ = 0;
  std::size_t last_check_ = 0;
};

/// A member that no other step reads needs no buffer.
void find_transients(Plan& plan) {
  std::vector<bool> is_read(plan.values.size());
  for_each_step(plan.steps, [&](const Step& step) {
    for (const Read& read : step.reads) is_read[read.value->id] = true;
  });
  for_each_step(plan.steps, [&](Step& step) {
    if (step.kind != StepKind::kernel && step.members.size() < 2) return;
    for (const Value* value : step.writes) {
      if (!is_read[value->id] && !ir::is_reduction(value->node->op)) plan[value].placement = Placement::transient;
    }
    std::erase_if(step.writes, [&](const Value* value) { return !plan.is_stored(value); });
  });
}

}  // namespace

void schedule(Plan& plan, const Options& options) {
  plan.steps = Scheduler(plan, options).schedule(plan.graph->body);
  find_transients(plan);
}

}  // namespace graph::plan
