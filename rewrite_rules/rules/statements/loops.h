/// `while`, `do`, `for` and range-`for`.
///
///   while (norm(r) > tol) r = r / 2;
/// becomes
///   if (gl_::while_({7, 0}, [&] { return gl_::truth(norm(r) > tol); }, [&] { r = r / 2; return false; })) return true;
///
/// The runtime decides whether a loop is one node or is unrolled. A range-`for` over a host container is unrolled.
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

std::string while_loop(Twin& twin, const clang::WhileStmt* s);
std::string do_loop(Twin& twin, const clang::DoStmt* s);
std::string for_loop(Twin& twin, const clang::ForStmt* s);
std::string range_loop(Twin& twin, const clang::CXXForRangeStmt* s);

}  // namespace graphlift::rules
