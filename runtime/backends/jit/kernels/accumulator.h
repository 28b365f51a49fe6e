#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "backends/jit/codegen/index.h"
#include "ir/graph.h"

namespace graph::backends::jit {

constexpr bool is_search(ir::Op op) { return op == ir::Op::argmax || op == ir::Op::argmin; }

/// Of two reductions in one kernel, whether the first is an `argmax` or `argmin` that finds the second on its way.
bool can_serve(const ir::Node& search, const ir::Node& reduction);

/// A float with the sign of the larger or the smaller of two, where -0 is below 0. Its other bits mean nothing.
llvm::Value* sign_of_extreme(Code& code, bool of_larger, llvm::Value* a, llvm::Value* b);

/// A reduction in progress, with a partial result in each lane.
class Accumulator {
 public:
  /// Results over a part of the axis. Only a search has positions, as `i64`.
  struct Partial {
    llvm::Value* values;
    llvm::Value* positions;
  };

  /// Starts from nothing. Each lane will take `steps` elements or so.
  Accumulator(Code& code, const ir::Node& reduction, int lanes, std::int64_t steps);

  /// A search of floats then only notes that it met a NaN, and its result is wrong if it did. False for any other.
  bool overlook_nans();
  llvm::Value* has_overlooked_nan();
  /// From nothing, and without overlooking.
  void start_again();

  /// Lets an accumulator that takes as many steps, each after its own, count them for both.
  void leave_counting_to(Accumulator& later);

  /// Takes an element into each of the first `lanes` lanes. A lane's positions along the axis must ascend.
  void take(llvm::Value* elements, int lanes, const Index& positions);
  /// In place of `take`, when each lane has only one element.
  void start_with(llvm::Value* elements, const Index& positions);
  /// Combines each run of neighbouring lanes, so that `results` remain of its own reduction, or one that it serves.
  llvm::Value* finish(const ir::Node& reduction, int results);

  /// Of the values of a `Partial`.
  DType dtype() const { return dtype_; }
  /// Combines lanes as `finish` does, for another accumulator to go on with.
  Partial partial(int results);
  /// Takes such results into all lanes, in any order of their positions.
  void merge(const Partial& partial);

 private:
  bool finds_position() const { return position_ != nullptr; }
  llvm::Value* prepare(llvm::Value* elements, int lanes);
  void note_signs(llvm::Value* next);
  void search(llvm::Value* next, llvm::Value* here);
  llvm::Value* combine(llvm::Value* so_far, llvm::Value* next);
  llvm::Value* beats(llvm::Value* next, llvm::Value* so_far);
  void flush_now_and_then();
  llvm::Value* fold_values(int results);
  llvm::Value* find_first(llvm::Value* values, llvm::Value* best, int results);

  Code& code_;
  DType dtype_;  ///< Booleans are reduced as bytes.
  ir::Op combination_;
  int lanes_;
  llvm::Constant* identity_;
  llvm::AllocaInst* value_;
  llvm::AllocaInst* position_ = nullptr;
  /// The sign of a floating maximum or minimum. Comparisons take -0 for 0, so theirs would depend on the order.
  llvm::AllocaInst* sign_ = nullptr;
  llvm::AllocaInst* all_numbers_ = nullptr;  ///< While it overlooks NaNs: a mask of where it has met none.
  /// A long `f32` sum moves its partial sums into `f64` totals at intervals, so its error does not grow with its
  /// length.
  llvm::AllocaInst* total_ = nullptr;
  llvm::AllocaInst* steps_left_ = nullptr;
  std::vector<std::pair<llvm::AllocaInst*, llvm::AllocaInst*>> flushed_;  ///< The values and totals that it counts for.
};

}  // namespace graph::backends::jit
