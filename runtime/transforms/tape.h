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

  /// This thread's topmost transform, if that is a tape and records.
  static Tape* current();

  Operand apply(Op op, std::span<Operand> operands, const ir::Attributes& attributes) override;
  std::vector<Operand> apply_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes) override;
  Operands attach(Operands results, const Operands& inputs, const CustomRule& rule) override;
  /// Whether the value has come from a watched one.
  bool holds(const Operand& x) const { return owns(x) && is_floating(ops::dtype(x)); }

  /// The same elements as a value of its own.
  Operand watch(const Operand& x);
  /// Adds results that were computed elsewhere, and returns the first's mark. The others' entries follow. If the
  /// computation communicated, `backward` runs whether or not this rank needs it.
  TapeMark add_results(std::span<const Operand> inputs, std::size_t count, Backward backward,
                       bool communicates = false);

  std::size_t size() const { return entries_.size(); }
  /// Whether a collective has run since the value was watched.
  bool has_communicated_since(const Operand& watched) const;
  /// The same for a custom gradient, here or in a graph that has run.
  bool has_custom_rule_since(const Operand& watched) const { return entry_of(watched) < end_of_custom_rules_; }
  void note_custom_rule() { end_of_custom_rules_ = size(); }

  /// The cotangents of values that were watched one after another, given those of some results. Without `records`, this
  /// tape does not differentiate these. It starts from `end`, a former `size()`, if there is one.
  Operands gradients(const Operands& results, const Operands& seeds, std::span<const Operand> watched, bool records,
                     std::optional<std::size_t> end = {});

  /// Between these, it keeps no value that it can compute again.
  void start_checkpoint();
  void end_checkpoint() { --checkpoints_; }

 private:
  struct Input {
    std::optional<std::size_t> entry;
    ir::Type type;
    Operand saved{};
    bool is_recomputed = false;
  };
  /// One value. The first result of a primitive has its op, and the first of those computed elsewhere has `backward`.
  struct Entry {
    std::vector<Input> inputs;
    std::optional<Op> op{};
    ir::Attributes attributes{};
    Operand result{};
    Backward backward{};
    std::size_t result_count = 1;
    /// If its value is computed again: the first entry of the checkpoint.
    std::optional<std::size_t> checkpoint{};
    bool communicates = false;
  };
  class Pass;

  std::vector<Input> inputs_from(std::span<const Operand> operands) const;
  /// For a primitive that is about to run. Nothing if no gradient can flow through it.
  std::optional<Entry> entry_for(Op op, std::span<const Operand> operands, const ir::Attributes& attributes) const;

  std::deque<Entry> entries_;  ///< One for each mark.
  bool is_recording_ = true;
  int checkpoints_ = 0;  ///< That are open. Only the outermost counts.
  std::size_t checkpoint_start_ = 0, end_of_custom_rules_ = 0;
};

}  // namespace graph::autodiff
