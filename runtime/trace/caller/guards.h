#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "trace/caller/signature.h"

namespace graph::trace {

/// What a trace assumed of the numbers among its inputs: that some expressions over them keep their values.
/// A branch on `n > 0` guards that comparison, not `n`, so it costs two traces however many values `n` takes.
class Guards {
 public:
  struct Mark {
    std::size_t steps, guards;
  };

  /// Evaluates a value that depends on inputs and constants alone, and requires that result of later calls.
  Array require(const ir::Value* value, std::span<const Leaf> leaves);

  /// Checks the guards on one call, a few at a time.
  class Checker {
   public:
    explicit Checker(const Guards& guards) : guards_(guards) {}
    /// The position of a leaf behind the first guard that fails among the first `count`, or nothing when all hold.
    std::optional<std::size_t> violation(std::span<const Leaf> leaves, std::size_t count);

   private:
    const Guards& guards_;
    std::vector<Array> values_;
    std::size_t checked_ = 0;
  };

  /// `value` is the graph's input for that leaf.
  void note_input(const ir::Value* value, std::size_t leaf) { inputs_[value] = leaf; }
  /// `result` only hands `source` out of a region.
  void note_forward(const ir::Value* result, const ir::Value* source) { forwards_[result] = source; }

  const ir::Value* source_of(const ir::Value* result) const;

  bool empty() const { return guards_.empty(); }
  Mark mark() const { return {steps_.size(), guards_.size()}; }
  void truncate(const Mark& mark);

  struct Step {
    const ir::Value* source = nullptr;  ///< Of use only while tracing.
    ir::Op op = ir::Op::constant;
    ir::Attributes attributes{};
    ir::Type type{};
    std::vector<std::size_t> operands{};
    std::optional<std::size_t> leaf{};  ///< The leaf that it reads, or for a primitive one that it depends on.
    Array traced{};                     ///< Its value in the call that was traced.
  };

  /// Operands come before their readers.
  std::span<const Step> steps() const { return steps_; }
  /// The steps that must keep their traced values.
  std::span<const std::size_t> guarded_steps() const { return guards_; }

 private:
  std::size_t step_for(const ir::Value* value, std::span<const Leaf> leaves);
  template <class ValueOf>
  static Array evaluate(const Step& step, std::span<const Leaf> leaves, const ValueOf& value_of);

  std::vector<Step> steps_;
  std::vector<std::size_t> guards_;
  std::unordered_map<const ir::Value*, std::size_t> inputs_, positions_;
  std::unordered_map<const ir::Value*, const ir::Value*> forwards_;
};

}  // namespace graph::trace
