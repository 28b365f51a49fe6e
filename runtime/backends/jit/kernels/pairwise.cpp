#include "backends/jit/kernels/pairwise.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "ir/sizes.h"
#include "passes/remove_dead_code.h"
#include "plan/expression.h"

namespace graph::backends::jit {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// In vectors. Folding the lanes of a longer row once costs little.
constexpr std::int64_t kLongestRow = 3;
/// How often each element of an operand must be read for its transpose to cost little.
constexpr std::int64_t kLeastReads = 8;
constexpr int kMaxOperands = 32;

/// Whether its last two axes can change places without moving an element.
bool is_flat(const Shape& shape) { return shape.size() < 2 || shape.back() == 1 || shape[shape.size() - 2] == 1; }

Shape with_last_two_swapped(Shape shape) {
  if (shape.size() == 1) return {shape[0], 1};
  std::swap(shape[shape.size() - 1], shape[shape.size() - 2]);
  return shape;
}

class Turner {
 public:
  Turner(ir::Graph& graph, const Target& target)
      : graph_(graph), target_(target), readers_(graph.value_count()), regions_(graph.value_count()) {}

  bool run() {
    ir::for_each_node(graph_.body, [&](const Node& node) {
      for (std::size_t operand = 0; operand < node.operands.size(); ++operand) {
        if (!plan::repeats_first_operand(node, operand)) ++readers_[node.operands[operand]->id];
      }
    });
    visit(graph_.body);
    return has_turned_;
  }

 private:
  void visit(ir::Region& region) {
    for (Node* node : std::exchange(region.nodes, {})) {
      for (ir::Region& nested : node->regions) visit(nested);
      if (ir::is_reduction(node->op)) consider(*node, region);
      for (const Value* result : node->results) regions_[result->id] = &region;
      region.nodes.push_back(node);
    }
  }

  void consider(Node& reduction, ir::Region& region) {
    Value* operand = reduction.operands[0];
    const Shape& shape = operand->type.shape;
    if (ir::has_open_type(reduction) || is_flat(shape) || reduction.attributes.axis + 1 != std::ssize(shape)) return;
    const int lanes = target_.lanes(operand->type.dtype);
    if (shape.elements() == 0 || shape.back() > kLongestRow * lanes || shape[shape.size() - 2] < lanes) return;
    region_ = &region;
    whole_ = shape;
    location_ = reduction.location;
    int budget = kMaxOperands;
    if (!can_turn(operand, budget)) return;
    turned_.clear();
    reduction.operands[0] = turn(operand);
    --reduction.attributes.axis;
    has_turned_ = true;
  }

  /// Whether it is computed anew with the axes swapped. That must not add work, unless hardly any.
  bool is_recomputed(const Value* value) const {
    if (regions_[value->id] != region_ || !ir::is_elementwise(value->node->op) || value->type.shape != whole_)
      return false;
    const auto is_part = [&](const Value* operand) { return plan::elements(operand) < whole_.elements(); };
    // Not a product: each copy would have one reader, and could skip a rounding that the other makes.
    const bool is_cheap = value->node->op == Op::add || value->node->op == Op::subtract;
    return readers_[value->id] == 1 || (is_cheap && std::ranges::all_of(value->node->operands, is_part));
  }

  bool can_turn(const Value* value, int& budget) const {
    if (--budget < 0) return false;
    if (!is_recomputed(value)) {
      return is_flat(value->type.shape) || plan::elements(value) * kLeastReads <= whole_.elements();
    }
    return std::ranges::all_of(value->node->operands, [&](const Value* operand) { return can_turn(operand, budget); });
  }

  Value* turn(Value* value) {
    const Shape& shape = value->type.shape;
    if (shape.empty()) return value;
    if (Value* known = turned_.lookup(value)) return known;
    Node* node = nullptr;
    if (is_recomputed(value)) {
      std::vector<Value*> operands = value->node->operands;
      for (Value*& operand : operands) operand = turn(operand);
      node = graph_.make_primitive(value->node->op, operands, value->node->attributes, value->node->location);
    } else if (is_flat(shape)) {
      node = graph_.make_primitive(Op::reshape, {value}, {.shape = with_last_two_swapped(shape)}, location_);
    } else {
      Shape axes = shape;
      std::iota(axes.begin(), axes.end(), 0);
      node = graph_.make_primitive(Op::transpose, {value}, {.axes = with_last_two_swapped(axes)}, location_);
    }
    region_->nodes.push_back(node);
    return turned_[value] = node->result();
  }

  ir::Graph& graph_;
  const Target& target_;
  std::vector<int> readers_;                ///< By `Value::id`, as is the next.
  std::vector<const ir::Region*> regions_;  ///< Null for an argument.
  bool has_turned_ = false;

  // Of the reduction in hand.
  ir::Region* region_ = nullptr;
  Shape whole_;
  ir::Location location_;
  llvm::DenseMap<const Value*, Value*> turned_;
};

}  // namespace

void turn_pairwise_reductions(ir::Graph& graph, const Target& target) {
  if (Turner(graph, target).run()) passes::remove_dead_code(graph);
}

}  // namespace graph::backends::jit
