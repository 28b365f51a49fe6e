/// Static locals. A twin cannot name the original's, so the object moves to a slot that both can.
///
///   static int calls = 0;
/// becomes, in the original and in the twin,
///   static auto& calls = gl_::original_static<Place>([&]() -> auto& { static int calls = 0; return calls; });
///   int& calls = gl_::static_local<gl_twins, int, Place>("calls", true, [&] { return gl_::hold<int>(0); });
#pragma once

#include <optional>

#include "rules/twin.h"

namespace graphlift::rules {

/// Nothing for a constant, which the twin makes anew like any local.
std::optional<std::string> static_local(Twin& twin, const clang::DeclStmt* s, const clang::VarDecl* variable);

}  // namespace graphlift::rules
