#pragma once

#include <cstdint>
#include <vector>

#include "operands/interceptor.h"
#include "operands/operand.h"

namespace graph::autodiff {

/// One level of a thread's stack of transforms, for as long as it lives. It gets each primitive first, and hands its
/// own to the level below, and so on down to the kernels. It knows its values by their marks, and keeps for each the
/// mark that the levels below know it by.
class Transform : public ops::Interceptor {
 public:
  Transform();

  bool owns(const ops::Operand& x) const { return x.mark.tape == serial_; }
  /// As the levels below know it.
  ops::Operand unwrapped(ops::Operand x) const;

 protected:
  /// Gives `x`, a value of the levels below, a mark of this one. Its entries count up from 0.
  void wrap(ops::Operand& x);
  /// Runs a primitive below. It may move from the operands.
  ops::Operand apply_below(ir::Op op, std::span<ops::Operand> operands, const ir::Attributes& attributes) const;
  std::vector<ops::Operand> apply_several_below(ir::Op op, std::span<ops::Operand> operands,
                                                const ir::Attributes& attributes) const;
  /// Null if there are only the kernels.
  ops::Interceptor* below() const { return interception_.outer(); }

 private:
  std::uint64_t serial_;
  std::vector<detail::TapeMark> marks_below_;
  ops::Interception interception_{this};
};

}  // namespace graph::autodiff
