#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "primitives/vjp.h"
#include "transforms/transform.h"

namespace graph::autodiff {

using detail::TapeMark;

/// The primitives that eager code has run on watched values. Nested gradients share one, so that an inner backward pass
/// is on it for the outer.
class Tape final : public Transform {
 public:
  /// Gets the cotangents of some results, absent where there are none, and gives those of the inputs that are wanted.
  using Backward =
      std::function<std::vector<Operand>(std::vector<Operand> cotangents, const std::vector<bool>& wanted)>;

  /// This thread's topmost transform, if that is a tape.
  static Tape* current();

  Operand apply(Op op, std::span<Operand> operands, const ir::Attributes& attributes) override;
  std::vector<Operand> apply_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes) override;
  /// Whether the value has come from a watched one.
  bool holds(const Operand& x) const { return owns(x) && is_floating(ops::dtype(x)); }

  /// The same elements as a value of its own.
  Operand watch(const Operand& x);
  /// Adds results that were computed elsewhere, and returns the first's mark. The others' entries follow.
  TapeMark add_results(std::span<const Operand> inputs, std::size_t count, Backward backward);

  /// Of a scalar, by values that were watched one after another. Without `records`, this tape does not differentiate
  /// these.
  std::vector<Operand> gradients(const Operand& loss, std::span<const Operand> watched, bool records);

 private:
  struct Input {
    std::optional<std::size_t> entry;
    ir::Type type;
    Operand saved{};
  };
  /// One value. The first result of a primitive has its op, and the first of those computed elsewhere has `backward`.
  struct Entry {
    std::vector<Input> inputs;
    std::optional<Op> op{};
    ir::Attributes attributes{};
    Operand result{};
    Backward backward{};
    std::size_t result_count = 1;
  };
  class Pass;

  std::vector<Input> inputs_from(std::span<const Operand> operands) const;
  /// For a primitive that is about to run. Nothing if no gradient can flow through it.
  std::optional<Entry> entry_for(Op op, std::span<const Operand> operands, const ir::Attributes& attributes) const;

  std::deque<Entry> entries_;  ///< One for each mark.
  bool is_recording_ = true;
};

}  // namespace graph::autodiff
