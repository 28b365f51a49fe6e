#pragma once

#include <vector>

#include "analysis/program.h"
#include "checks/refusals.h"

namespace graphlift {

/// The refusals of the graph functions that the compiler's `errors` leave whole, with all that they call. Clang drops
/// what it cannot parse, so the others would get refusals that their finished text does not earn. An error outside
/// any function's body may affect everything, and then there are none.
std::vector<Refused> inspect_whole_functions(clang::ASTContext& context, const clang::Preprocessor& preprocessor,
                                             Extent extent, llvm::ArrayRef<clang::SourceLocation> errors);

}  // namespace graphlift
