// What the program hands to `graph::trace`.
#pragma once

#include <vector>

#include "analysis/program.h"

namespace graphlift {

/// Makes graph functions of the lambdas and named functions that are traced. Otherwise the graph of
/// `[&](Tensor x) { return f(x) + 1; }` would be that of `f`. Returns whether there were any without the attribute.
bool annotate_traced_functions(const Program& program);

/// Those of the arguments after the function, without references.
std::vector<clang::QualType> traced_argument_types(const Program& program);

}  // namespace graphlift
