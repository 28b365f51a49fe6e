#pragma once

#include <vector>

#include "operands/placement.h"
#include "transforms/live_tangents.h"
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
  ops::Operand result_with_tangent(ops::Operand x, ops::Operand tangent, std::span<const ops::Operand> operands);
  ops::Operand own_tangent(const ops::Operand& x) const;

  /// A transform below would keep each value anyway, and a device's values move between arrays.
  const bool frees_tangents_ = below() == nullptr && !detail::devices_in_use();
  LiveTangents live_;
  std::vector<ops::Operand> tangents_;  ///< Otherwise, by mark.
};

}  // namespace graph::autodiff
