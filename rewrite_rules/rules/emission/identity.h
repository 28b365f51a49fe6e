/// A graph function says which function it is while it is traced, so that `graph::trace` can refuse a wrapper around
/// it.
#pragma once

#include <string>

#include "rules/twin.h"

namespace graphlift::rules {

/// Statements for the function's entry, where its object is `gl_self`.
std::string identification(Twin& twin, const clang::FunctionDecl* function);

}  // namespace graphlift::rules
