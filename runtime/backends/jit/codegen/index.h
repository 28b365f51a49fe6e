#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <utility>

#include "backends/jit/codegen/code.h"

namespace graph::backends::jit {

/// A position for each lane of a vector: a constant per lane, plus multiples of run-time integers of known range.
///
/// Keeping this form through slices, broadcasts and reshapes is what lets a fused read become one plain load, with no
/// division and no bounds test. What does not fit the form becomes a new run-time integer, so any index can be held.
class Index {
 public:
  Index(std::int64_t constant = 0) : offsets_{constant} {}
  /// An `i64`, or a vector of them, from `low` to `high`.
  static Index variable(llvm::Value* value, std::int64_t low, std::int64_t high);
  /// An `i64`, or a vector of them, clamped into [0, `high`].
  static Index clamped(Code& code, llvm::Value* value, std::int64_t high);

  Index operator+(const Index& other) const;
  Index operator*(std::int64_t factor) const;
  /// This position in the first lane, and those after it in the others.
  Index across(int lanes) const;

  /// The quotient and the remainder of an index that is never negative.
  std::pair<Index, Index> divide(Code& code, std::int64_t divisor) const;
  /// Whether it certainly lies in [0, `high`].
  bool is_within(std::int64_t high) const;

  bool is_constant() const { return terms_.empty(); }
  /// Whether the lanes differ by more than `offsets()`.
  bool is_scattered() const;
  /// The constant part: one per lane, or just one when the lanes agree.
  llvm::ArrayRef<std::int64_t> offsets() const { return offsets_; }
  llvm::Value* emit_variable_part(Code& code) const;
  llvm::Value* emit(Code& code) const;
  /// Of one that is not scattered, in a vector of integers that are wide enough for it.
  llvm::Value* emit_as(Code& code, llvm::Type* type) const;

 private:
  struct Term {
    llvm::Value* variable;
    std::int64_t factor;
    std::int64_t low;
    std::int64_t high;
  };
  using Offsets = llvm::SmallVector<std::int64_t, 8>;

  Index with_offsets(Offsets offsets) const;
  std::pair<std::int64_t, std::int64_t> variable_range() const;
  std::pair<Index, Index> divide_at_run_time(Code& code, std::int64_t divisor) const;

  Offsets offsets_;
  llvm::SmallVector<Term, 4> terms_;
};

}  // namespace graph::backends::jit
