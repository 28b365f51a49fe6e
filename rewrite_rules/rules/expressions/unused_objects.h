// Objects that are evaluated although nothing is read from them: that of a static member, or a lambda without captures.
//
//   layers[i++].apply(x)
// becomes
//   ((void)(gl_::at(i)++), gl_apply_1(x))
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Evaluates the object of a static member or static call, if `e` is one, before what `write` gives.
Code after_unused_object(Twin& twin, const clang::Expr* e, llvm::function_ref<Code()> write);

}  // namespace graphlift::rules
