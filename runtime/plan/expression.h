#pragma once

#include <vector>

#include "plan/plan.h"

namespace graph::plan {

/// The ops that a plan's kernels, products and writes are made of, and that a back end therefore generates code for.
/// Any other is a `call` step.
inline constexpr ir::OpSet kGeneratedOps = [] {
  using enum ir::Op;
  return ir::OpSet{
      negate,     abs,        bit_not, floor,   ceil,         round,   sqrt,       exp,         log,        log1p,
      sin,        cos,        tanh,    erf,     libm,         add,     subtract,   multiply,    divide,     remainder,
      power,      minimum,    maximum, bit_and, bit_or,       bit_xor, shift_left, shift_right, equal,      not_equal,
      less,       less_equal, select,  cast,    size,         iota,    broadcast,  reshape,     transpose,  flip,
      pad,        concat,     slice,   gather,  gather_along, update,  scatter,    scatter_add, reduce_sum, reduce_prod,
      reduce_max, reduce_min, argmax,  argmin,  cumsum,       matmul,  bitcast,    real,        imag,       complex};
}();

/// The most operands of a `concat` that code is generated for.
constexpr std::size_t kMaxConcatOperands = 16;

/// Whether any one element of the result can be computed alone, from a few elements of the operands.
inline bool is_fusible(ir::Op op) {
  return kGeneratedOps.contains(op) && (ir::is_elementwise(op) || ir::definition(op).kind == ir::Kind::view);
}
/// Whether the result has one element for each of the operand's, in their order.
bool keeps_elements(const ir::Node& node, std::size_t operand);
/// That is how an open dimension broadcasts: it is repeated if it turns out to be 1.
inline bool gathers_in_order(const ir::Node& node) {
  return node.op == ir::Op::gather && node.operands[1]->node != nullptr && node.operands[1]->node->op == ir::Op::iota;
}
/// Whether an operand or the result has a dimension that is a fixed 0.
bool has_empty_tensor(const ir::Node& primitive);
/// Whether the node works in its result's buffer, after its first operand has moved there.
bool takes_over_operand(const Plan& plan, const ir::Node& node);

/// Whether an elementwise node names its first operand again, as in `x * x`. The operand is computed once.
inline bool repeats_first_operand(const ir::Node& node, std::size_t operand) {
  return operand > 0 && ir::is_elementwise(node.op) && node.operands[operand] == node.operands[0];
}

/// Some nodes, together with all that is fused into them.
struct Expression {
  /// A node comes before its operands, and once for each time that it is computed.
  std::vector<const ir::Node*> nodes;
  std::vector<Read> reads;
  /// Those of its open sizes, which are among the reads unless they are constants.
  std::vector<const ir::Value*> symbols;
  /// Roughly the instructions per element. Zero when elements are only moved.
  int work = 0;

  void add_node(const Plan& plan, const ir::Node& node, bool aligned);
  void add_value(const Plan& plan, const ir::Value* value, bool aligned);
  void add_symbols(const Plan& plan, const ir::Value* value);
  void add_read(const Read& read);
  /// The size of the widest dtype that it computes in.
  std::size_t widest_element() const;
};

/// What computing a primitive takes.
Expression expression_of(const Plan& plan, const ir::Node& node);
/// What a kernel, a product or a write computes. A member that a later one reads is among the reads.
Expression expression_of(const Plan& plan, const Step& step);

}  // namespace graph::plan
