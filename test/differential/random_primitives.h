#pragma once

#include <vector>

#include "differential/workbench.h"

namespace graph::test {

/// The primitives of one graph. Most graphs draw on only a few kinds, which then meet in many arrangements.
class PrimitiveMix {
 public:
  explicit PrimitiveMix(Workbench& bench);

  /// Adds one primitive, with whatever its operands need.
  void add_one() const { bench_.dice().among(choices_)(bench_); }

 private:
  Workbench& bench_;
  std::vector<void (*)(Workbench&)> choices_;
};

/// Writes into part of `x`, which has an axis, and offers the result.
void add_random_write(Workbench& bench, ir::Value* x);

}  // namespace graph::test
