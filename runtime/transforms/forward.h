#pragma once

#include <vector>

#include "transforms/transform.h"

namespace graph::autodiff {

/// Forward mode for eager code: computes each value's tangent beside it, by the `jvp` rules.
class Forward final : public Transform {
 public:
  ops::Operand apply(ir::Op op, std::span<ops::Operand> operands, const ir::Attributes& attributes) override;
  std::vector<ops::Operand> apply_several(ir::Op op, std::span<ops::Operand> operands,
                                          const ir::Attributes& attributes) override;
  Operands attach(Operands results, const Operands& inputs, const CustomRule& rule) override;

  /// The same elements, as a value with that tangent. Both are values of the levels below.
  ops::Operand with_tangent(ops::Operand x, ops::Operand tangent);
  /// Zeros for a value that depends on none of those.
  ops::Operand tangent_of(const ops::Operand& x) const;

 private:
  std::vector<ops::Operand> tangents_;  ///< By mark.
};

}  // namespace graph::autodiff
