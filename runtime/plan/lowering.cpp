#include "plan/lowering.h"

#include <array>
#include <utility>
#include <vector>

#include "ir/sizes.h"
#include "plan/expression.h"

namespace graph::plan {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// The operand of a transpose that swaps the last two axes and no others, or null.
Value* transposed_matrix(const Value* value) {
  if (value->node == nullptr || value->node->op != Op::transpose) return nullptr;
  Shape axes = value->node->attributes.axes;
  std::swap(axes[axes.size() - 2], axes[axes.size() - 1]);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (std::cmp_not_equal(axes[axis], axis)) return nullptr;
  }
  return value->node->operands[0];
}

/// Whether it is such a transpose, or is computed from one by casts and by arithmetic with scalars.
bool is_transposed(const Value* value, int depth = 0) {
  constexpr int kMostSteps = 4;
  if (transposed_matrix(value) != nullptr) return true;
  if (value->node == nullptr || !ir::is_elementwise(value->node->op) || depth == kMostSteps) return false;
  if (definition(value->node->op).cost > 1 || ir::has_open_type(*value->node)) return false;
  const auto is_tensor = [](const Value* operand) { return !operand->type.shape.empty(); };
  const std::vector<Value*>& operands = value->node->operands;
  return std::ranges::count_if(operands, is_tensor) == 1 &&
         is_transposed(*std::ranges::find_if(operands, is_tensor), depth + 1);
}

/// Puts the nodes that replace one node in front of it. The node itself becomes the last of them, and so keeps its
/// result.
class Rewrite {
 public:
  Rewrite(ir::Graph& graph, Node& node, std::vector<Node*>& before) : graph_(graph), node_(node), before_(before) {}

  void reduction() {
    const ir::Type& operand = node_.operands[0]->type;
    if (operand.shape[node_.attributes.axis] != 0) return;
    std::array nothing{ir::Array(operand.dtype, {0})};
    become_filled(ir::definition(node_.op).evaluate(nothing, {}, {operand.dtype, {}}));
  }

  void product() {
    Value* left = node_.operands[0];
    Value* right = node_.operands[1];
    const std::size_t last = left->type.shape.size() - 1;
    const std::int64_t rows = left->type.shape[last - 1];
    const std::int64_t depth = left->type.shape[last];
    const bool is_open = ir::has_open_type(node_);
    if (depth == 0) {
      become_filled(zero());
    } else if (right->type.shape[last] == 1) {
      Shape row = right->type.shape;
      std::swap(row[last - 1], row[last]);
      become_sum_of_products(left, with_shape(right, row), last);
    } else if (rows == 1 && is_transposed(right)) {
      become_sum_of_products(left, before_transpose(right), last);
    } else if (!is_open && depth <= kRegisterElements / elements(node_.result()) && last + 1 < Shape::kMaxRank) {
      Value* columns = with_unit_axis(left, last + 1);
      become_sum_of_products(columns, with_unit_axis(right, last - 1), last);
    }
  }

  void concat() {
    if (node_.operands.size() <= kMaxConcatOperands) return;
    const Shape& shape = node_.result()->type.shape;
    const auto axis = static_cast<std::size_t>(node_.attributes.axis);
    Value* const origin = add_constant(ir::Array::scalar<std::int64_t>(0));
    Value* whole = add(Op::broadcast, {add_constant(zero())}, {.shape = shape});
    std::int64_t start = 0;
    for (Value* part : node_.operands) {
      std::vector<Value*> operands{whole, part};
      operands.resize(2 + shape.size(), origin);
      operands[2 + axis] = add_constant(ir::Array::scalar(start));
      whole = add(Op::update, std::move(operands), {});
      start += part->type.shape[axis];
    }
    become(Op::reshape, whole);
  }

 private:
  ir::Array zero() const { return ir::Array::scalar(0, node_.result()->type.dtype); }

  /// Of a value that `is_transposed`.
  Value* before_transpose(const Value* value) {
    if (Value* matrix = transposed_matrix(value)) return matrix;
    std::vector<Value*> operands = value->node->operands;
    for (Value*& operand : operands) {
      if (!operand->type.shape.empty()) operand = before_transpose(operand);
    }
    return add(value->node->op, std::move(operands), value->node->attributes);
  }

  Value* add_constant(ir::Array array) {
    return before_.emplace_back(graph_.make_constant(std::move(array), node_.location))->result();
  }

  Value* add(Op op, std::vector<Value*> operands, const ir::Attributes& attributes) {
    return before_.emplace_back(graph_.make_primitive(op, std::move(operands), attributes, node_.location))->result();
  }

  /// The operands of a primitive whose `shape` attribute has the value's open dimensions, in their order.
  std::vector<Value*> with_sizes(Value* value) {
    std::vector operands{value};
    for (std::size_t axis = 0; axis < value->type.shape.size(); ++axis) {
      if (ir::is_open(value->type.shape[axis]))
        operands.push_back(add(Op::size, {value}, {.axis = static_cast<int>(axis)}));
    }
    return operands;
  }

  /// The shapes differ only in axes of size 1.
  Value* with_shape(Value* value, const Shape& shape) { return add(Op::reshape, with_sizes(value), {.shape = shape}); }

  Value* with_unit_axis(Value* value, std::size_t axis) {
    Shape shape = value->type.shape;
    shape.insert(axis, 1);
    return with_shape(value, shape);
  }

  void become(Op op, Value* operand) {
    node_.op = op;
    node_.operands = with_sizes(operand);
    node_.attributes = {.shape = node_.result()->type.shape};
  }

  void become_filled(ir::Array element) { become(Op::broadcast, add_constant(std::move(element))); }

  void become_sum_of_products(Value* left, Value* right, std::size_t axis) {
    Value* products = add(Op::multiply, {left, right}, {});
    become(Op::reshape, add(Op::reduce_sum, {products}, {.axis = static_cast<int>(axis)}));
  }

  ir::Graph& graph_;
  Node& node_;
  std::vector<Node*>& before_;
};

void lower_region(ir::Graph& graph, ir::Region& region) {
  std::vector<Node*> nodes;
  nodes.reserve(region.nodes.size());
  for (Node* node : region.nodes) {
    if (ir::is_primitive(node->op) && !ir::has_open_type(*node) && elements(node->result()) > 0) {
      if (ir::is_reduction(node->op)) Rewrite(graph, *node, nodes).reduction();
      if (node->op == Op::matmul) Rewrite(graph, *node, nodes).product();
      if (node->op == Op::concat) Rewrite(graph, *node, nodes).concat();
    } else if (node->op == Op::matmul && !has_empty_tensor(*node)) {
      Rewrite(graph, *node, nodes).product();
    }
    for (ir::Region& nested : node->regions) lower_region(graph, nested);
    nodes.push_back(node);
  }
  region.nodes = std::move(nodes);
}

}  // namespace

void lower(ir::Graph& graph) { lower_region(graph, graph.body); }

}  // namespace graph::plan
