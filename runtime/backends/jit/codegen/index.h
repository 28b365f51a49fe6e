#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "backends/jit/codegen/code.h"

namespace graph::backends::jit {

/// A position for each lane of a vector: a constant per lane, plus multiples of run-time integers of known range. The
/// multiples and the ranges may be open sizes.
///
/// Keeping this form through slices, broadcasts and reshapes is what lets a fused read become one plain load, with no
/// division and no bounds test. What does not fit the form becomes a new run-time integer, so any index can be held.
class Index {
 public:
  Index(std::int64_t constant = 0) : offsets_{constant} {}
  static Index of(Code& code, const Size& size) { return variable(code.size(size), size, size); }
  /// An `i64`, or a vector of them, from `low` to `high`.
  static Index variable(llvm::Value* value, const Size& low, const Size& high);
  /// An `i64`, or a vector of them, clamped into [0, `high`].
  static Index clamped(Code& code, llvm::Value* value, const Size& high);

  Index operator+(const Index& other) const;
  /// The factor, and the divisor below, is a single product.
  Index operator*(const Size& factor) const;
  /// This position in the first lane, and those after it in the others.
  Index across(int lanes) const;

  /// One lane of an index that is not scattered.
  Index lane(int number) const { return with_offsets({offsets_[number]}); }
  /// The quotient and the remainder of an index that is never negative.
  std::pair<Index, Index> divide(Code& code, const Size& divisor) const;
  /// Whether it certainly lies in [0, `high`].
  bool is_within(const Size& high) const;
  /// Whether it certainly lies outside that, in every lane.
  bool is_outside(const Size& high) const;
  /// Of one that is not scattered: whether it lies there in this run, and the same index for code that knows it does.
  std::pair<llvm::Value*, Index> test_within(Code& code, const Size& high) const;

  bool is_constant() const { return terms_.empty() && strided_.empty(); }
  /// Whether the lanes differ by more than `offsets()`.
  bool is_scattered() const;
  /// The constant part: one per lane, or just one when the lanes agree.
  llvm::ArrayRef<std::int64_t> offsets() const { return offsets_; }
  llvm::Value* emit_variable_part(Code& code) const;
  llvm::Value* emit(Code& code) const;
  /// Of one that is not scattered, in a vector of integers that are wide enough for it.
  llvm::Value* emit_as(Code& code, llvm::Type* type) const;

 private:
  using Offsets = llvm::SmallVector<std::int64_t, 8>;
  struct Term {
    llvm::Value* variable;
    Size factor;
    Size low;
    Size high;
  };
  /// Constants, as `offsets_` has them, times an open size.
  struct Strided {
    Offsets steps;
    Size stride;
  };

  Index with_offsets(Offsets offsets) const;
  void add(const Offsets& steps, const Size& stride);
  std::pair<Size, Size> variable_range() const;
  std::optional<std::pair<Index, Index>> divide_by_ranges(const Size& divisor) const;
  std::pair<Index, Index> divide_at_run_time(Code& code, const Size& divisor) const;

  Offsets offsets_;
  llvm::SmallVector<Term, 3> terms_;
  std::vector<Strided> strided_;
};

}  // namespace graph::backends::jit
