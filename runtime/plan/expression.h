#pragma once

#include <vector>

#include "plan/plan.h"

namespace graph::plan {

/// Whether any one element of the result can be computed alone, from a few elements of the operands.
constexpr bool is_fusible(ir::Op op) { return op <= ir::Op::gather_along && op != ir::Op::concat; }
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
  /// Roughly the instructions per element. Zero when elements are only moved.
  int work = 0;

  void add_node(const Plan& plan, const ir::Node& node, bool aligned);
  void add_value(const Plan& plan, const ir::Value* value, bool aligned);
  void add_read(const Read& read);
  /// The size of the widest dtype that it computes in.
  std::size_t widest_element() const;
};

/// What computing a primitive takes.
Expression expression_of(const Plan& plan, const ir::Node& node);
/// What a kernel, a product or a write computes. A member that a later one reads is among the reads.
Expression expression_of(const Plan& plan, const Step& step);

}  // namespace graph::plan
