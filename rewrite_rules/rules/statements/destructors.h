/// Locals whose class has its own destructor. The rest of their block is guarded by that destructor's twin.
///
///   Timer timer(clock); rest
/// becomes
///   const auto gl_timer = gl_make_1(...); Timer& timer = gl_timer.object;
///   if (gl_::guarded([&] { gl_destroy_1(gl_timer.object); }, [&] { rest; return false; })) return true;
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

/// The variable, if the statement declares one such local and nothing else.
const clang::VarDecl* scoped_variable(const Twin& twin, const clang::Stmt* s);
/// The statements, with one declaration for each variable of those that declare several such locals.
std::vector<clang::Stmt*> with_guards_apart(const Twin& twin, llvm::ArrayRef<clang::Stmt*> statements);

/// What the parentheses of an `if`, a `switch` or a `for` start with, if that declares such a local. Else empty.
std::vector<clang::Stmt*> guarding_declarations(const Twin& twin, const clang::Stmt* s);

/// Whether the current function has such a local.
bool has_scoped_variable(const Twin& twin);

std::string scoped_block(Twin& twin, const clang::VarDecl* variable, llvm::ArrayRef<clang::Stmt*> rest);

}  // namespace graphlift::rules
