#include "backends/jit/kernels/packing.h"

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/sizes.h"
#include "passes/patterns.h"
#include "passes/remove_dead_code.h"
#include "plan/plan.h"

namespace graph::backends::jit {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// A smaller matrix stays in the first-level cache as it is. A larger one comes from memory either way, and a copy
/// would only take more of that.
constexpr std::size_t kLeastBytes = std::size_t{16} << 10;
constexpr std::size_t kMostBytes = std::size_t{2} << 20;
constexpr std::size_t kMostBytesInAll = std::size_t{16} << 20;

/// Between `[depth, panels, columns]` and `[panels, depth, columns]`.
Shape panel_axes() { return {1, 0, 2}; }

bool is_view(const Value* value) {
  return value->node != nullptr && (value->node->op == Op::reshape || value->node->op == Op::transpose) &&
         !ir::has_open_type(*value->node);
}

class Packer {
 public:
  Packer(ir::Graph& graph, const Target& target) : graph_(graph), target_(target), levels_(graph.value_count()) {}

  bool run() {
    visit(graph_.body);
    return packed_bytes_ > 0;
  }

 private:
  struct Loop {
    ir::Region* outer;  ///< The loop is appended to it once it has been visited.
    std::map<std::pair<const Value*, std::int64_t>, Value*> packed{};
  };

  void visit(ir::Region& region) {
    for (const Value* argument : region.arguments) levels_[argument->id] = loops_.size();
    for (Node* node : std::exchange(region.nodes, {})) {
      if (node->op == Op::loop) loops_.push_back({&region});
      for (ir::Region& nested : node->regions) visit(nested);
      if (node->op == Op::loop) loops_.pop_back();
      if (node->op == Op::matmul) consider(*node, region);
      for (const Value* result : node->results) levels_[result->id] = loops_.size();
      region.nodes.push_back(node);
    }
  }

  void consider(Node& matmul, ir::Region& region) {
    Value* right = matmul.operands[1];
    if (ir::has_open_type(matmul) || right->type.shape.size() != 2 || plan::elements(matmul.result()) == 0) return;
    const Value* source = right;
    while (is_view(source)) source = source->node->operands[0];
    const std::size_t level = levels_[source->id];
    const std::size_t bytes = plan::bytes(right);
    const Shape &a = matmul.operands[0]->type.shape, &b = right->type.shape;
    const Tiling tiling(target_, right->type.dtype, {a.begin(), a.end()}, {b.begin(), b.end()});
    if (level >= loops_.size() || bytes < kLeastBytes || bytes > kMostBytes || tiling.panels() == 1) return;
    Value*& panels = loops_[level].packed[{right, tiling.tile_columns}];
    if (panels == nullptr && packed_bytes_ + bytes > kMostBytesInAll) return;
    location_ = matmul.location;
    if (panels == nullptr) {
      panels = pack(*loops_[level].outer, right, tiling);
      packed_bytes_ += bytes;
    }
    matmul.operands[1] = view(region, panels, tiling);
  }

  Value* add(ir::Region& region, Op op, std::vector<Value*> operands, const ir::Attributes& attributes) {
    return region.nodes.emplace_back(graph_.make_primitive(op, std::move(operands), attributes, location_))->result();
  }

  /// Views stay inside loops, so they are made again outside.
  Value* copy_views(ir::Region& region, Value* value) {
    if (!is_view(value)) return value;
    return add(region, value->node->op, {copy_views(region, value->node->operands[0])}, value->node->attributes);
  }

  static Shape padded(const Tiling& tiling) { return {tiling.depth, tiling.panels() * tiling.tile_columns}; }

  Value* pack(ir::Region& region, Value* right, const Tiling& tiling) {
    Value* matrix = copy_views(region, right);
    if (matrix->type.shape != padded(tiling)) {
      matrix = add(region, Op::pad, {matrix}, {.shape = padded(tiling), .axes = {0, 0}});
    }
    matrix = add(region, Op::reshape, {matrix}, {.shape = {tiling.depth, tiling.panels(), tiling.tile_columns}});
    return add(region, Op::transpose, {matrix}, {.axes = panel_axes()});
  }

  Value* view(ir::Region& region, Value* panels, const Tiling& tiling) {
    Value* matrix = add(region, Op::transpose, {panels}, {.axes = panel_axes()});
    matrix = add(region, Op::reshape, {matrix}, {.shape = padded(tiling)});
    if (tiling.columns % tiling.tile_columns == 0) return matrix;
    Value* zero =
        region.nodes.emplace_back(graph_.make_constant(ir::Array::scalar<std::int64_t>(0), location_))->result();
    return add(region, Op::slice, {matrix, zero, zero}, {.shape = {tiling.depth, tiling.columns}});
  }

  ir::Graph& graph_;
  const Target& target_;
  std::vector<std::size_t> levels_;  ///< By `Value::id`: how many loops are around its definition.
  std::vector<Loop> loops_;
  std::size_t packed_bytes_ = 0;
  ir::Location location_;
};

}  // namespace

void pack_invariant_operands(ir::Graph& graph, const Target& target) {
  if (Packer(graph, target).run()) passes::remove_dead_code(graph);
}

bool is_packed(const Value* right, const Tiling& tiling) {
  for (const Op op : {Op::slice, Op::reshape}) {
    if (const Node* view = passes::defined_by(right, op)) right = view->operands[0];
  }
  const Node* transpose = passes::defined_by(right, Op::transpose);
  return transpose != nullptr && transpose->attributes.axes == panel_axes() &&
         right->type.shape.back() == tiling.tile_columns;
}

}  // namespace graph::backends::jit
