/// Names of objects: locals, globals, fields, elements. A global becomes an input of the trace when it is first
/// reached.
///
///   total
/// becomes
///   gl_::global<gl_twins>("total", ::total)
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

Code variable(Twin& twin, const clang::DeclRefExpr* e);
Code field(Twin& twin, const clang::MemberExpr* e);
Code this_pointer(Twin& twin, const clang::CXXThisExpr* e);
Code array_element(Twin& twin, const clang::ArraySubscriptExpr* e);

/// The argument for a reference that no twin reads through, whose object need not be tracked.
std::string unread_object(Twin& twin, const clang::Expr* e);

/// The object of a member access or call, as a glvalue.
std::string accessed_object(Twin& twin, const clang::Expr* base);

/// How the code being written refers to a local.
std::string local_object(const Twin& twin, const clang::ValueDecl* local);

/// Whether the variable holds the same numbers and text on every call, so that no trace needs to track it.
bool is_constant(const Twin& twin, const clang::VarDecl* variable);
/// The value of a glvalue that names such a number.
std::optional<Code> constant_value(Twin& twin, const clang::Expr* glvalue);

}  // namespace graphlift::rules
