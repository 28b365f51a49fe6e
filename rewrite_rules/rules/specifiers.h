// The attributes and specifiers that change what a declaration means.
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// Refuses a function whose calls may run another body than the one that is visible.
void require_fixed_body(Twin& twin, const clang::FunctionDecl* function);

/// Refuses a local whose attribute calls a function.
void require_plain_local(Twin& twin, const clang::VarDecl* variable);

/// For a `noexcept` function, a declaration that makes its failures end the program. Else empty.
std::string exception_guard(const clang::FunctionDecl* function);

}  // namespace graphlift::rules
