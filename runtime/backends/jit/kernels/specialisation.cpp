#include "backends/jit/kernels/specialisation.h"

#include <llvm/ADT/DenseMap.h>

#include <limits>
#include <vector>

#include "backends/jit/kernels/small_matrices.h"
#include "ir/sizes.h"
#include "kernels/sort.h"
#include "passes/optimise.h"
#include "passes/patterns.h"
#include "passes/rewriter.h"

namespace graph::backends::jit {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;
using passes::defined_by;
using passes::Rewriter;

/// The largest matrices that are spelt out: anywhere, and one at a time in a loop.
constexpr std::int64_t kSmall = 4, kSmallInLoop = 6;
/// For a smaller matrix, three calls take as long as a factorisation.
constexpr std::int64_t kLeastWorthFactorising = 16;

Value* selected(const Node& slice, Rewriter& rewriter) {
  const Node* sort = defined_by(slice.operands[0], Op::argsort);
  if (sort == nullptr) return nullptr;
  const int axis = sort->attributes.axis;
  const Shape& whole = sort->result()->type.shape;
  const std::int64_t size = whole[axis], count = slice.attributes.shape[axis];
  const std::optional<std::int64_t> start = passes::constant_scalar<std::int64_t>(slice.operands[1 + axis]);
  if (!kernels::is_worth_selecting(count, size) || !start || (*start > 0 && *start < size - count) ||
      slice.attributes.shape != detail::with_dimension(whole, axis, count)) {
    return nullptr;
  }
  const Op op = ir::op_named("arg_top_k");
  Value* x = sort->operands[0];
  if (*start <= 0) return rewriter.primitive(op, {x}, {.axis = axis, .axes = {count, 0}});
  // At the end of a sorted line, the last of equal elements comes last. It is the first of them in the flipped line.
  const Node* flip = defined_by(x, Op::flip);
  x = flip != nullptr && flip->attributes.axis == axis ? flip->operands[0]
                                                       : rewriter.primitive(Op::flip, {x}, {.axis = axis});
  Value* positions = rewriter.primitive(op, {x}, {.axis = axis, .axes = {count, 1}});
  positions = rewriter.primitive(Op::subtract, {rewriter.constant(ir::Array::scalar(size - 1)), positions});
  return rewriter.primitive(Op::flip, {positions}, {.axis = axis});
}

/// Of one matrix. As `solve` does, it gives NaN throughout when a pivot is zero.
Value* solved_by_factors(Value* a, Value* b, Rewriter& rewriter) {
  const DType dtype = a->type.dtype;
  const std::int64_t n = a->type.shape[0];
  Value* factors = rewriter.primitive(ir::op_named("lu"), {a});
  Value* rows = rewriter.primitive(ir::op_named("pivoted_rows"), {factors->node->results[1]});
  Value* counts = rewriter.primitive(Op::iota, {}, {.dtype = i64, .shape = {n}});
  Value* on_diagonal = rewriter.primitive(Op::equal, {rewriter.reshape(counts, {n, 1}), counts});
  const auto number = [&](double value) { return rewriter.constant(passes::number_of(dtype, value)); };
  Value* lower = rewriter.primitive(Op::select, {on_diagonal, number(1), factors});
  Value* x = rewriter.primitive(Op::gather, {b, rows});
  x = rewriter.primitive(ir::op_named("solve_lower"), {lower, x});
  x = rewriter.primitive(ir::op_named("solve_upper"), {factors, x});
  Value* pivots = rewriter.primitive(Op::gather_along, {factors, rewriter.reshape(counts, {n, 1})}, {.axis = 1});
  Value* zeros = rewriter.primitive(Op::equal, {rewriter.reshape(pivots, {n}), number(0)});
  return rewriter.primitive(
      Op::select, {rewriter.primitive(Op::reduce_max, {zeros}), number(std::numeric_limits<double>::quiet_NaN()), x});
}

class Specialiser {
 public:
  explicit Specialiser(const ir::Graph& graph) { survey(graph.body, 0); }

  Value* offer(const Node& node, Rewriter& rewriter) const {
    if (node.op != Op::slice && node.op != Op::solve && node.op != Op::cholesky) return nullptr;
    if (ir::has_open_type(node) || node.result()->type.shape.elements() == 0) return nullptr;
    Value* a = node.operands[0];
    if (node.op == Op::slice) return readers_.lookup(a) == 1 ? selected(node, rewriter) : nullptr;
    const std::int64_t n = a->type.shape.back();
    const int depth = depths_.lookup(node.result());
    const bool is_alone = a->type.shape.elements() == n * n;
    if (std::max(n, node.result()->type.shape.back()) <= (is_alone && depth > 0 ? kSmallInLoop : kSmall)) {
      return node.op == Op::solve ? spell_out_solve(a, node.operands[1], rewriter) : spell_out_cholesky(a, rewriter);
    }
    const bool is_invariant = depths_.contains(a) && depths_.lookup(a) < depth;
    if (node.op != Op::solve || !is_alone || !is_invariant || n < kLeastWorthFactorising) return nullptr;
    const Shape& sides = node.result()->type.shape;
    Value* b = rewriter.reshape(node.operands[1], {n, sides.back()});
    return rewriter.reshape(solved_by_factors(rewriter.reshape(a, {n, n}), b, rewriter), sides);
  }

 private:
  void survey(const ir::Region& region, int depth) {
    for (const Value* argument : region.arguments) depths_[argument] = depth;
    for (const Node* node : region.nodes) {
      int needed = 0;
      for (const Value* operand : node->operands) {
        ++readers_[operand];
        needed = std::max(needed, depths_.lookup(operand));
      }
      for (const ir::Region& nested : node->regions) survey(nested, depth + (node->op == Op::loop ? 1 : 0));
      // Cheap invariants stay in a loop, and go along with what is hoisted.
      const bool stayed = ir::is_primitive(node->op) && definition(node->op).kind != ir::Kind::whole_tensor;
      for (const Value* result : node->results) depths_[result] = stayed || node->op == Op::constant ? needed : depth;
    }
  }

  llvm::DenseMap<const Value*, int> depths_;  ///< How many of the loops around it a value depends on.
  llvm::DenseMap<const Value*, int> readers_;
};

}  // namespace

void specialise_calls(ir::Graph& graph) {
  const Specialiser specialiser(graph);
  if (Rewriter::run(graph, [&](const Node& node, Rewriter& rewriter) { return specialiser.offer(node, rewriter); })) {
    passes::optimise(graph);
  }
}

}  // namespace graph::backends::jit
