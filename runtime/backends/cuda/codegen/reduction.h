#pragma once

#include <span>
#include <string>

#include "backends/cuda/codegen/work.h"

namespace graph::backends::gpu {

/// One result of a pass that reduces.
struct Reduction {
  ir::Op op;
  DType dtype;          ///< Of its elements.
  std::string element;  ///< The name of the one at the current point.
  const ir::Value* result;
};

/// The point that the statements of such a pass are written for.
Point reduced_point(const Cut& lines);

/// Adds the passes that run the statements so far at each point, and reduce what they found.
void add_reductions(Work& work, const Cut& lines, std::span<const Reduction> reductions);

/// A plan's `kernel` step.
void add_kernel(Work& work, const plan::Step& step);
void add_cumsum(Work& work, const ir::Node& node);

}  // namespace graph::backends::gpu
