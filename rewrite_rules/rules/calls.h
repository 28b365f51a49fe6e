/// Calls. One to the user's code goes to its twin, with numbers and objects held.
///
///   newton(value)
/// becomes
///   gl_newton_1(gl_::hold<double>(gl_::get(value)))
#pragma once

#include <vector>

#include "rules/twin.h"

namespace graphlift::rules {

/// The parts of a call, however it is spelt.
struct CallParts {
  const clang::CallExpr* call;
  const clang::FunctionDecl* callee;
  const clang::Expr* object;  ///< For a method; a pointer after `->`.
  std::vector<const clang::Expr*> arguments;
};

Code call(Twin& twin, const clang::CallExpr* e);

}  // namespace graphlift::rules
