#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "operands/interceptor.h"
#include "operands/operand.h"

namespace graph::autodiff {

using Operands = std::vector<ops::Operand>;
/// A derivative of the user's. It gives a cotangent for each input, from one for each result.
using CustomRule = std::function<Operands(const Operands& inputs, const Operands& results, const Operands& cotangents)>;

/// One level of a thread's stack of transforms, for as long as it lives. It gets each primitive first, and hands its
/// own to the level below, and so on down to the kernels. It knows its values by their marks, and keeps for each the
/// mark that the levels below know it by.
class Transform : public ops::Interceptor {
 public:
  Transform();

  Transform(const Transform&) = delete;
  Transform& operator=(const Transform&) = delete;
  ~Transform() override;

  /// This thread's topmost, or null.
  static Transform* top();
  /// Null if there are only the kernels.
  ops::Interceptor* below() const { return interception_.outer(); }

  /// Has results, which have no marks, depend on the inputs by a rule.
  virtual Operands attach(Operands results, const Operands& inputs, const CustomRule& rule) = 0;

  bool owns(const ops::Operand& x) const { return resolved(x.mark).tape == serial_; }
  /// As the levels below know it.
  ops::Operand unwrapped(ops::Operand x) const;

 protected:
  /// Gives `x`, a value of the levels below, a mark of this one. Its entries count up from 0.
  void wrap(ops::Operand& x);
  /// Runs a primitive below. It may move from the operands.
  ops::Operand apply_below(ir::Op op, std::span<ops::Operand> operands, const ir::Attributes& attributes) const;
  std::vector<ops::Operand> apply_several_below(ir::Op op, std::span<ops::Operand> operands,
                                                const ir::Attributes& attributes) const;
  Operands attach_below(Operands results, Operands inputs, const CustomRule& rule) const;
  /// Of a value that it owns.
  std::size_t entry_of(const ops::Operand& x) const { return resolved(x.mark).entry; }
  detail::TapeMark mark_of(std::size_t entry) const { return {serial_, entry}; }

 private:
  detail::TapeMark resolved(detail::TapeMark mark) const;

  /// The marks below of the levels above that have ended, by their numbers. Their values may live on.
  std::unordered_map<std::uint64_t, std::vector<detail::TapeMark>> inherited_;
  std::uint64_t serial_;
  std::vector<detail::TapeMark> marks_below_;
  ops::Interception interception_{this};
};

}  // namespace graph::autodiff
