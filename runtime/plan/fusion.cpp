#include "plan/fusion.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <vector>

#include "ir/sizes.h"
#include "passes/widening.h"
#include "plan/expression.h"
#include "plan/in_place.h"
#include "plan/stages.h"
#include "plan/wrapped_index.h"

namespace graph::plan {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

constexpr std::size_t kMaxFusedNodes = 48;
constexpr std::ptrdiff_t kMaxFusedTensors = 8;
constexpr std::size_t kMaxRepeatedNodes = 8;
constexpr int kMaxRepeatedWork = 2;
constexpr int kMaxDequantisingWork = 5;
constexpr std::int64_t kLongestShortRow = 64, kLeastWideRow = 256;
constexpr double kLeastRowsForCopy = 16;

/// How a value is used. Times count nodes in the order of the text.
struct Usage {
  std::size_t defined = 0;
  std::size_t last_used = 0;
  const Node* last_user = nullptr;
  int loop_depth = 0;
  bool needs_buffer = false;
  bool reread = false;           ///< One reader takes each element many times.
  bool broadcast = false;        ///< That reader is no product, which would pack it.
  bool reread_in_place = false;  ///< Nor is it the right operand of one, whose panels are copied as they are needed.
  bool feeds_product = false;
  bool feeds_wide_product = false;  ///< As the left operand, which is read again for each panel.
  bool used_in_inner_loop = false;
  bool leaves_rows = false;              ///< Some reader does not go along its rows.
  bool only_indexes = true;              ///< Its readers take it as positions.
  std::vector<std::size_t> overwritten;  ///< When its buffer could be taken over, in ascending order.
};

bool hands_over_buffer(const Plan& plan, const Node& node, std::size_t operand) {
  return node.op == Op::loop || ir::is_terminator(node.op) || (operand == 0 && takes_over_operand(plan, node));
}

bool needs_library(const Node& node) {
  if (!kGeneratedOps.contains(node.op)) return true;
  if (node.op == Op::size || !ir::has_open_type(node)) return false;
  return has_empty_tensor(node) || (node.op == Op::concat && node.operands.size() > kMaxConcatOperands);
}

bool rereads(const Plan& plan, const Node& node, std::size_t operand) {
  if (node.op == Op::matmul) return true;
  const Value* value = node.operands[operand];
  const double size = plan.typical_count(value);
  if (node.op == Op::scatter || node.op == Op::scatter_add) return size < plan.typical_count(node.operands[2]);
  return is_fusible(node.op) && node.op != Op::pad && !keeps_elements(node, operand) &&
         size < plan.typical_count(node.result());
}

/// A product reads such a left operand best where it lies, since a tile's elements are then neighbours.
bool transposes_short_rows(const Value* value) {
  if (value->node == nullptr || value->node->op != Op::transpose) return false;
  const std::int64_t length = value->node->operands[0]->type.shape.back();
  return is_open(value) || length <= kLongestShortRow;
}

bool crosses_rows(const Node* node) {
  return node->op == Op::transpose && node->attributes.axes.back() + 1 != std::ssize(node->attributes.axes) &&
         !is_open(node->result()) && node->result()->type.shape.back() > kLongestShortRow;
}

/// Finding each element of that takes a division. Only a product's packing hides one, and only by a fixed size.
bool reshapes_transpose(const Expression& expression) {
  const auto reshape = std::ranges::find_if(expression.nodes, [](const Node* node) {
    return node->op == Op::reshape &&
           (ir::has_open_type(*node) || node->result()->type.shape.empty() || node->operands[0]->type.shape.empty() ||
            node->result()->type.shape.back() != node->operands[0]->type.shape.back());
  });
  return std::ranges::find(reshape, expression.nodes.end(), Op::transpose, &Node::op) != expression.nodes.end();
}

class Fusion {
 public:
  Fusion(Plan& plan, const Options& options) : plan_(plan), options_(options), usage_(plan.graph->value_count()) {}

  void run() {
    ir::for_each_node(plan_.graph->body, [&](const Node& node) {
      if (ir::is_primitive(node.op)) plan_[node.result()].is_called = needs_library(node);
    });
    survey(plan_.exit, 0);
    survey(plan_.graph->body, 0);
    ir::for_each_node(plan_.graph->body, [&](const Node& node) {
      if (picks_rows(node)) fuse_concat(node);
      if (should_fuse(node)) plan_[node.result()].placement = Placement::fused;
      if (node.op == Op::select) fuse_wrap(node);
    });
    recompute_stages();
  }

 private:
  void survey(const ir::Region& region, int loop_depth) {
    for (const Value* argument : region.arguments) define(argument, loop_depth);
    for (const Node* node : region.nodes) {
      ++time_;
      for (std::size_t operand = 0; operand < node->operands.size(); ++operand) use(*node, operand, loop_depth);
      for (const ir::Region& nested : node->regions) survey(nested, loop_depth + (node->op == Op::loop ? 1 : 0));
      for (const Value* result : node->results) define(result, loop_depth);
    }
  }

  void define(const Value* value, int loop_depth) {
    usage_[value->id].defined = time_;
    usage_[value->id].loop_depth = loop_depth;
    if (is_empty(value)) plan_[value].placement = Placement::empty;
  }

  void use(const Node& node, std::size_t operand, int loop_depth) {
    const Value* value = node.operands[operand];
    Usage& usage = usage_[value->id];
    usage.last_used = time_;
    usage.last_user = &node;
    usage.needs_buffer |= is_open(value) && (node.op == Op::size || ir::is_effect(node.op));
    // What a check reports is computed only when it fails.
    if ((node.op == Op::check && operand > 0) || repeats_first_operand(node, operand)) return;
    ++plan_[value].readers;
    usage.needs_buffer |= hands_over_buffer(plan_, node, operand) || ir::is_effect(node.op) || node.op == Op::push ||
                          plan_.is_called(node);
    usage.only_indexes &= operand == 1 && (node.op == Op::gather || node.op == Op::gather_along ||
                                           node.op == Op::scatter || node.op == Op::scatter_add);
    usage.reread |= rereads(plan_, node, operand);
    usage.reread_in_place |= rereads(plan_, node, operand) && (node.op != Op::matmul || operand == 0);
    usage.broadcast |= ir::is_elementwise(node.op) && rereads(plan_, node, operand);
    if (node.op == Op::matmul && operand == 0 && transposes_short_rows(value)) {
      Usage& rows = usage_[value->node->operands[0]->id];
      rows.reread = rows.reread_in_place = true;
    }
    usage.feeds_product |= node.op == Op::matmul;
    usage.leaves_rows |= node.op != Op::slice && !ir::is_elementwise(node.op);
    usage.feeds_wide_product |=
        node.op == Op::matmul && operand == 0 && node.result()->type.shape.back() >= kLeastWideRow;
    usage.used_in_inner_loop |= loop_depth > usage.loop_depth;
    if (!hands_over_buffer(plan_, node, operand)) return;
    usage.overwritten.push_back(time_);
    while (value->node != nullptr && value->node->op == Op::reshape) {
      value = value->node->operands[0];
      usage_[value->id].overwritten.push_back(time_);
    }
  }

  /// Whether it is a `concat` whose readers need only pick an address for each long row, as with a halo.
  /// Thin parts are stored for that.
  bool picks_rows(const Node& node) const {
    if (!options_.fuses_concats || node.op != Op::concat || ir::has_open_type(node) || plan_.is_called(node))
      return false;
    const Shape& shape = node.result()->type.shape;
    const Usage& usage = usage_[node.result()->id];
    const auto has_address = [&](const Value* part) {
      return !is_tiny(part) && (plan_.is_stored(part) || kLeastRowsForCopy * elements(part) <= elements(node.result()));
    };
    return node.attributes.axis + 1 < std::ssize(shape) && shape.back() >= kLongestShortRow && !usage.reread &&
           !usage.used_in_inner_loop && !usage.leaves_rows && !usage.needs_buffer &&
           std::ranges::all_of(node.operands, has_address);
  }

  void fuse_concat(const Node& concat) {
    for (const Value* part : concat.operands) plan_[part].placement = Placement::stored;
    plan_[concat.result()].placement = Placement::fused;
  }

  bool should_fuse(const Node& node) const {
    if (node.op == Op::constant) return elements(node.result()) == 1;
    if (!is_fusible(node.op) || is_tiny(node.result()) || plan_.is_called(node)) return false;
    const Value* value = node.result();
    const Usage& usage = usage_[value->id];
    if (usage.needs_buffer) return false;

    const Expression expression = expression_of(plan_, node);
    const auto tensors = std::ranges::count_if(expression.reads, [](const Read& read) { return !is_tiny(read.value); });
    if (expression.nodes.size() > kMaxFusedNodes || tensors > kMaxFusedTensors) return false;
    if (std::ranges::any_of(expression.reads, [&](const Read& read) { return would_pin(value, read.value); })) {
      return false;
    }
    // With a copy of the pivot's row, a loop can change the rest of its matrix in place.
    const auto is_changing_whole = [&](const Read& read) {
      const Usage& source = usage_[read.value->id];
      const bool changes = !source.overwritten.empty() || (read.value->node == nullptr && source.loop_depth > 0);
      return changes && kLeastRowsForCopy * plan_.typical_count(value) <= plan_.typical_count(read.value);
    };
    if (usage.broadcast && std::ranges::any_of(expression.reads, is_changing_whole)) return false;
    const bool is_light = expression.work == 0 || (expression.work <= kMaxDequantisingWork &&
                                                   passes::is_dequantised(value) && !usage.reread_in_place);
    if ((usage.reread || usage.used_in_inner_loop) && !is_light) return false;
    // A loop reads a transposed copy faster than it reads across the rows of the original.
    const auto transposes = [](const Node* part) { return part->op == Op::transpose; };
    if ((usage.used_in_inner_loop || usage.broadcast) && std::ranges::any_of(expression.nodes, transposes))
      return false;
    if (usage.feeds_wide_product && !transposes_short_rows(value) && crosses_rows(&node)) return false;
    if (usage.feeds_product && (is_open(value) || usage.reread_in_place) && reshapes_transpose(expression))
      return false;
    // Several readers would each cross the rows. A product packs its operands in any case.
    if (plan_[value].readers > 1 && !usage.reread && std::ranges::any_of(expression.nodes, crosses_rows)) return false;
    return plan_[value].readers <= 1 || is_cheap_to_repeat(value, expression);
  }

  /// Wrapping negative indices costs their reader next to nothing, and the positions would take twice the memory.
  void fuse_wrap(const Node& choice) {
    const Value *positions = choice.result(), *index = unwrapped_index(positions);
    const Usage& usage = usage_[positions->id];
    if (index == nullptr || is_tiny(positions) || is_open(positions) || !usage.only_indexes || usage.reread ||
        usage.needs_buffer) {
      return;
    }
    std::vector<const Value*> parts{positions, choice.operands[0], choice.operands[1]};
    const bool is_widened = passes::defined_by(index, Op::cast) != nullptr && plan_[index].readers == 3 &&
                            is_integer(index->node->operands[0]->type.dtype) && !usage_[index->id].needs_buffer;
    const Value* source = is_widened ? index->node->operands[0] : index;
    if (!plan_.is_stored(source) || plan_[parts[1]].readers > 1 || plan_[parts[2]].readers > 1 ||
        usage_[parts[1]->id].needs_buffer || usage_[parts[2]->id].needs_buffer ||
        !usage_[source->id].overwritten.empty()) {
      return;
    }
    if (is_widened) parts.push_back(index);
    for (const Value* part : parts) plan_[part].placement = Placement::fused;
  }

  /// From the last stage to the first, since each multiplies the copies of those before it.
  void recompute_stages() {
    std::vector<const Node*> stored;
    std::unordered_map<const Value*, std::vector<const Node*>> readers;
    ir::for_each_node(plan_.graph->body, [&](const Node& node) {
      if (ir::is_primitive(node.op) && plan_.is_stored(node.result())) stored.push_back(&node);
    });
    for (const Node* node : std::views::reverse(stored)) {
      const std::vector<Read> reads = expression_of(plan_, *node).reads;
      std::vector<const Node*> computers{node};
      if (const auto found = readers.find(node->result()); found != readers.end() &&
                                                           can_move_to(*node, reads, found->second) &&
                                                           is_worth_recomputing(plan_, node->result(), found->second)) {
        plan_[node->result()].placement = Placement::fused;
        computers = found->second;
      }
      for (const Read& read : reads) {
        if (is_tiny(read.value)) continue;
        std::vector<const Node*>& known = readers[read.value];
        for (const Node* each : computers) {
          if (known.size() <= kMaxStageReaders && std::ranges::find(known, each) == known.end()) known.push_back(each);
        }
      }
    }
  }

  /// Whether those readers could compute a stored node as often as it runs, and from tensors that are still unchanged.
  bool can_move_to(const Node& node, const std::vector<Read>& reads, const std::vector<const Node*>& readers) const {
    const Usage& usage = usage_[node.result()->id];
    if (!is_fusible(node.op) || plan_.is_called(node) || usage.needs_buffer || usage.reread) return false;
    return std::ranges::all_of(readers, [&](const Node* reader) {
      const Usage& there = usage_[reader->result()->id];
      const auto changes = [&](const Read& read) {
        const std::vector<std::size_t>& times = usage_[read.value->id].overwritten;
        const auto next = std::ranges::upper_bound(times, usage.defined);
        if (is_tiny(read.value) || next == times.end() || *next > there.defined) return false;
        return *next < there.defined || !leaves_thin_frame(*reader);
      };
      return there.loop_depth == usage.loop_depth && std::ranges::none_of(reads, changes);
    });
  }

  bool is_cheap_to_repeat(const Value* value, const Expression& expression) const {
    const auto is_full_size = [&](const Read& read) {
      return plan_.typical_count(read.value) >= plan_.typical_count(value);
    };
    return expression.nodes.size() <= kMaxRepeatedNodes && expression.work <= kMaxRepeatedWork &&
           std::ranges::count_if(expression.reads, is_full_size) <= 1;
  }

  /// Whether fusing a part of `source` would keep all of it alive past a change, which then could not be in place.
  bool would_pin(const Value* part, const Value* source) const {
    const bool is_open_window = is_open(part) && !is_open(source);
    if (!is_open_window && plan_.typical_count(part) >= plan_.typical_count(source)) return false;
    const Usage& usage = usage_[part->id];
    const std::vector<std::size_t>& changes = usage_[source->id].overwritten;
    const auto next = std::ranges::upper_bound(changes, usage.defined);
    if (next == changes.end() || *next > usage.last_used) return false;
    const Node& user = *usage.last_user;
    const bool feeds_change =
        *next == usage.last_used && user.op == Op::update && user.operands[0] == source && user.operands[1] == part;
    return !feeds_change || !(can_update_in_place(plan_, user) || leaves_thin_frame(user));
  }

  Plan& plan_;
  const Options& options_;
  std::vector<Usage> usage_;
  std::size_t time_ = 0;
};

}  // namespace

void fuse(Plan& plan, const Options& options) { Fusion(plan, options).run(); }

}  // namespace graph::plan
