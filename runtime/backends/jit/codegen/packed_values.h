#pragma once

#include <llvm/ADT/DenseSet.h>

#include "plan/plan.h"

namespace graph::backends::jit {

using PackedValues = llvm::DenseSet<const ir::Value*>;

/// The tiny tensors that are held in vectors, and not element by element: short rows of larger tensors, and what is
/// computed elementwise from those. One that is put together from scalars would only wait for shuffles.
PackedValues find_packed_values(const plan::Plan& plan);

}  // namespace graph::backends::jit
