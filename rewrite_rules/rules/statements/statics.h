/// Static locals, which a twin cannot name. One that needs no code to be made stays as it is, and shares its address.
///
///   static int calls = 0;
/// becomes, in the original and in the twin,
///   static int calls = 0; gl_::share<Place>([] { return __builtin_addressof(calls); });
///   int& calls = gl_::global<gl_twins>("calls", *gl_::shared<Place, int*>());
///
/// Any other moves to a slot, which the first of the two to run fills.
///
///   static auto& w = gl_::original_static<Place>([&]() -> auto& { static Tensor gl_w = f(); return gl_w; });
///   Tensor& w = gl_::static_local<gl_twins, Tensor, Place>("w", false, [&] { return gl_::hold<Tensor>(gl_f_1()); });
///
#pragma once

#include <optional>

#include "rules/twin.h"

namespace graphlift::rules {

/// Whether the variable's initialiser, or a lambda in it, names the variable.
bool names_itself(const clang::VarDecl* variable);

/// Nothing for a constant, which the twin makes anew like any local.
std::optional<std::string> static_local(Twin& twin, const clang::DeclStmt* s, const clang::VarDecl* variable);

}  // namespace graphlift::rules
