/// What a twin does with its parameters before its body, beyond naming them.
#pragma once

#include <string>

#include "rules/functions.h"

namespace graphlift::rules {

/// Whether it is a string, a table or a vector of bits that a graph function takes by value and only reads.
bool is_read_in_place(const clang::ParmVarDecl* parameter);

/// For a function that can call itself with parameters that a loop can carry, the statement that lets the trace stage
/// that. Else empty. See `graph/staging/recursion.hpp`.
std::string recursion_entry(Twin& twin, llvm::ArrayRef<std::string> parameters);

}  // namespace graphlift::rules
