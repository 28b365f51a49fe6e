#pragma once

#include "plan/expression.h"

namespace graph::backends::gpu {

/// Whether the GPU has code for the primitive. The host runs the kernel of any other.
inline bool runs_on_gpu(ir::Op op) {
  static constexpr ir::OpSet kAlgorithms{ir::Op::argsort, ir::Op::solve, ir::Op::cholesky, ir::Op::resize};
  return plan::kGeneratedOps.contains(op) || kAlgorithms.contains(op);
}

}  // namespace graph::backends::gpu
