// Clang accepts 256 nested brackets, and a twin needs several for each of its source's. So the inner parts of a deep
// expression become lambdas, which are declared side by side and called where they stood.
//
//   f(g(... h(x) ...))
// becomes
//   [&] { const auto gl_inner_0 = [&] { return ... h(x) ...; }; return f(g(... gl_inner_0() ...)); }()
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

Code with_shallow_nesting(Twin& twin, const clang::Expr* e, llvm::function_ref<Code()> write);

/// Refuses the twin if its text is still too deep.
void require_shallow_nesting(Twin& twin, llvm::StringRef text);

}  // namespace graphlift::rules
