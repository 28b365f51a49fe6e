/// Calls to code that is not converted: GraphLift's ops and the standard library. It reads and writes plain bytes, so
/// every number that it can reach is made known first.
///
///   zeros({rows, 2})
/// becomes
///   ::graph::zeros(::graph::Shape{gl_::host(gl_::get(rows)), 2})
#pragma once

#include "rules/expressions/calls.h"

namespace graphlift::rules {

Code library_call(Twin& twin, const CallParts& parts);
Code library_construction(Twin& twin, const clang::CXXConstructExpr* e, llvm::ArrayRef<const clang::Expr*> arguments);
/// `a != b` or `a < b`, where C++ calls `==` or `<=>`.
Code rewritten_comparison(Twin& twin, const clang::CXXRewrittenBinaryOperator* e);

/// With `only_reads`, the callee is known to change nothing, even through what is not `const`.
std::string library_argument(Twin& twin, const clang::Expr* argument, bool only_reads = false, bool is_offered = false);

/// A library function's name, with the template arguments that the call spells.
std::string library_callee(Twin& twin, const CallParts& parts);

}  // namespace graphlift::rules
