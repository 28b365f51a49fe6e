#include "plan/liveness.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace graph::plan {
namespace {

using ir::Op;
using ir::Value;

/// A run of steps that is entered only at its top.
struct Block {
  Interval span;
  std::vector<std::size_t> predecessors;
};

struct Point {
  std::size_t block = 0;
  std::size_t time = 0;
};

/// Where the jumps to a block, branch or loop land.
struct Labels {
  std::size_t after = 0;
  std::size_t start = 0;
};

class Analysis {
 public:
  explicit Analysis(Plan& plan) : plan_(plan), definitions_(plan.values.size()), uses_(plan.values.size()) {}

  Liveness run() && {
    exit_ = new_block();
    // Later values may take over an input that is the run's own, or the slot that an open one is put into.
    std::vector<Value*> inputs = plan_.graph->body.arguments;
    std::erase_if(inputs, [&](const Value* input) { return !is_open(input); });
    for (const std::size_t own : plan_.graph->own_inputs) inputs.push_back(plan_.graph->body.arguments[own]);
    enter(new_block(), inputs);
    walk(plan_.steps, 0);
    enter(exit_, plan_.exit.arguments);
    result_.intervals.resize(uses_.size());
    for (const Value* value : result_.values) result_.intervals[value->id] = trace_back(value);
    return std::move(result_);
  }

 private:
  std::size_t new_block() {
    blocks_.emplace_back();
    return blocks_.size() - 1;
  }

  void advance() {
    time_ += 2;
    blocks_[current_].span.last = time_ + 1;
  }

  void enter(std::size_t block, const std::vector<Value*>& arguments) {
    current_ = block;
    advance();
    blocks_[block].span.first = time_;
    for (const Value* argument : arguments) define(argument, time_);
  }

  void flow_to(std::size_t block) { blocks_[block].predecessors.push_back(current_); }

  void define(const Value* value, std::size_t time) {
    if (is_tiny(value)) return;
    definitions_[value->id] = {current_, time};
    result_.values.push_back(value);
  }

  void walk(Steps& steps, int loop_depth) {
    for (Step& step : steps) {
      if (step.kind == StepKind::effect && !step.regions.empty()) walk(step.regions[0], loop_depth);
      advance();
      result_.steps.push_back({&step, time_, loop_depth});
      for (const Read& read : step.reads)
        uses_[read.value->id].push_back({current_, time_ + (can_overwrite(step, read) ? 0 : 1)});
      for (const Value* value : step.writes) define(value, time_ + 1);
      if (ir::has_regions(step.node->op)) walk_regions(step, loop_depth);
      if (step.node->op == Op::leave) flow_to(labels_.at(step.node->target).after);
      if (step.node->op == Op::repeat) flow_to(labels_.at(step.node->target).start);
      if (step.node->op == Op::finish) flow_to(exit_);
    }
  }

  void walk_regions(Step& step, int loop_depth) {
    const std::size_t before = current_;
    const std::size_t after = new_block();
    for (std::size_t region = 0; region < step.regions.size(); ++region) {
      const std::size_t start = new_block();
      labels_[step.node] = {after, start};
      blocks_[start].predecessors.push_back(before);
      enter(start, step.node->regions[region].arguments);
      walk(step.regions[region], loop_depth + (step.kind == StepKind::loop ? 1 : 0));
    }
    enter(after, step.node->results);
  }

  /// Follows every path backwards from the value's uses to its definition.
  std::vector<Interval> trace_back(const Value* value) {
    const Point definition = definitions_[value->id];
    std::unordered_map<std::size_t, std::size_t> live_until{{definition.block, definition.time}};
    std::vector<Point> pending = std::move(uses_[value->id]);
    while (!pending.empty()) {
      const Point point = pending.back();
      pending.pop_back();
      const auto [known, is_new] = live_until.try_emplace(point.block, point.time);
      known->second = std::max(known->second, point.time);
      if (!is_new) continue;
      for (const std::size_t block : blocks_[point.block].predecessors) {
        pending.push_back({block, blocks_[block].span.last});
      }
    }
    std::vector<Interval> pieces;
    pieces.reserve(live_until.size());
    for (const auto& [block, last] : live_until) {
      pieces.push_back({block == definition.block ? definition.time : blocks_[block].span.first, last});
    }
    return joined(std::move(pieces));
  }

  static std::vector<Interval> joined(std::vector<Interval> pieces) {
    std::ranges::sort(pieces, {}, &Interval::first);
    std::vector<Interval> intervals;
    for (const Interval& piece : pieces) {
      if (!intervals.empty() && intervals.back().last + 1 == piece.first) {
        intervals.back().last = piece.last;
      } else {
        intervals.push_back(piece);
      }
    }
    return intervals;
  }

  Plan& plan_;
  Liveness result_;
  std::vector<Block> blocks_;
  std::unordered_map<const ir::Node*, Labels> labels_;
  std::vector<Point> definitions_;
  std::vector<std::vector<Point>> uses_;
  std::size_t current_ = 0;
  std::size_t exit_ = 0;
  std::size_t time_ = 0;
};

}  // namespace

Liveness find_liveness(Plan& plan) { return Analysis(plan).run(); }

}  // namespace graph::plan
