/// Local declarations. A variable that contains numbers or host structure becomes a reference into a `Held`, which
/// lives as long as the variable would have.
///
///   int n = 0;
/// becomes
///   int&& n = gl_::hold<int>(0).object;
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

std::string declarations(Twin& twin, const clang::DeclStmt* s);

/// Registers a local, and names its tensors for messages.
std::string introduce(Twin& twin, const clang::ValueDecl* local);

}  // namespace graphlift::rules
