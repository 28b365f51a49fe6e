#include "backends/jit/kernels/narrow_products.h"

#include "ir/sizes.h"
#include "kernels/rounding.h"
#include "passes/patterns.h"
#include "passes/remove_dead_code.h"
#include "passes/rewriter.h"

namespace graph::backends::jit {
namespace {

using ir::Op;
using ir::Value;

/// With less, transposing the small matrices and folding the lanes would cost what is gained.
constexpr std::int64_t kLeastRows = 128, kLeastVectorsInDepth = 16;

Value* turned(const ir::Node& product, const Target& target, passes::Rewriter& rewriter) {
  Value *left = product.operands[0], *right = product.operands[1];
  const DType dtype = left->type.dtype;
  if (ir::has_open_type(product) || product.result()->type.shape.size() != 2 || (dtype != f32 && dtype != f64))
    return nullptr;
  const std::int64_t rows = left->type.shape[0], depth = left->type.shape[1], columns = right->type.shape[1];
  const std::int64_t lanes = target.lanes(dtype);
  const bool wastes_lanes = columns > 1 && 3 * kernels::divide_up(columns, lanes) * lanes >= 4 * columns;
  if (!wastes_lanes || rows < kLeastRows || depth < kLeastVectorsInDepth * lanes) return nullptr;
  const auto transposed = [&](Value* x) {
    const ir::Node* transpose = passes::defined_by(x, Op::transpose);
    return transpose != nullptr && transpose->attributes.axes[0] == 1
               ? transpose->operands[0]
               : rewriter.primitive(Op::transpose, {x}, {.axes = {1, 0}});
  };
  if (passes::defined_by(left, Op::transpose) != nullptr)
    return transposed(rewriter.primitive(Op::matmul, {transposed(right), transposed(left)}));
  Value* terms = rewriter.primitive(Op::multiply, {rewriter.reshape(left, {rows, 1, depth}), transposed(right)});
  return rewriter.primitive(Op::reduce_sum, {terms}, {.axis = 2});
}

}  // namespace

void turn_narrow_products(ir::Graph& graph, const Target& target) {
  const bool changed = passes::Rewriter::run(graph, [&](const ir::Node& node, passes::Rewriter& rewriter) {
    return node.op == Op::matmul ? turned(node, target, rewriter) : nullptr;
  });
  if (changed) passes::remove_dead_code(graph);
}

}  // namespace graph::backends::jit
