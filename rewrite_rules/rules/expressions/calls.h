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

std::string twin_argument(Twin& twin, const clang::Expr* argument, clang::QualType parameter);
/// The same for an object that a library template would pass on, and that has not been converted yet.
std::string forwarded_argument(Twin& twin, const std::string& object, clang::QualType parameter);
/// The value of a call to a twin whose original returns `result`.
Code twin_result(const Twin& twin, const std::string& call, clang::QualType result);

}  // namespace graphlift::rules
