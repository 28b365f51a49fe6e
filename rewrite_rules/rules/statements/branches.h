/// `if` and `switch`.
///
///   if (x > 0) a(); else b();
/// becomes
///   if (gl_::if_(gl_::truth(x > 0), [&] { a(); return false; }, [&] { b(); return false; })) return true;
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

std::string if_statement(Twin& twin, const clang::IfStmt* s);
std::string switch_statement(Twin& twin, const clang::SwitchStmt* s);

}  // namespace graphlift::rules
