/// `break`, `continue`, `return` and `throw`. None can leave a lambda, so each tells the trace where it is going, and
/// the lambdas around it return true.
///
///   return x * 2;
/// becomes
///   return gl_frame.give(x * 2);
#pragma once

#include "rules/twin.h"

namespace graphlift::rules {

std::string exit_statement(Twin& twin, const clang::Stmt* s);
/// The run makes the exception where it can, so that its values need not be known while tracing.
Code throw_expression(Twin& twin, const clang::CXXThrowExpr* e);

}  // namespace graphlift::rules
