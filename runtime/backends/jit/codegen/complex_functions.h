#pragma once

#include "backends/jit/codegen/code.h"
#include "kernels/complex_functions.h"

namespace graph::backends::jit {

/// Calls what a compiler's own code would, for each lane. The operands have equally many.
llvm::Value* emit_complex_part(Code& code, const kernels::ComplexPart& part, llvm::ArrayRef<llvm::Value*> operands);

}  // namespace graph::backends::jit
