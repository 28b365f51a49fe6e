// Factorisations in elementwise arithmetic, with an op for each step. One matrix then stays in registers, and a batch
// has a matrix in each vector lane. All sizes are fixed, and none is zero.
#pragma once

#include "passes/rewriter.h"

namespace graph::backends::jit {

/// Gaussian elimination with partial pivoting.
ir::Value* spell_out_solve(ir::Value* a, ir::Value* b, passes::Rewriter& rewriter);
ir::Value* spell_out_cholesky(ir::Value* a, passes::Rewriter& rewriter);

}  // namespace graph::backends::jit
