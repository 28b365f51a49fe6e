/// The user's constructors. A twin computes the bases and fields, makes the object of them through a constructor that
/// the class is given for that, and then runs the body on it.
///
///   Scaled(double by) : factor(2 * by) { ... }
/// becomes
///   static gl_::Held<Scaled> gl_make_1(Scaled*, gl_::Held<double> by) {
///     const auto gl_part0 = gl_::hold<double>(2.0 * gl_::get(by));
///     return gl_::Held<Scaled>(gl_::built, [&](Scaled& gl_self) { ... }, gl_part0);
///   }
#pragma once

#include "rules/functions.h"
#include "rules/twin.h"

namespace graphlift::rules {

/// A `Held`, or a `Scoped` for a class that needs one.
Code constructor_call(Twin& twin, const clang::CXXConstructorDecl* constructor,
                      llvm::ArrayRef<const clang::Expr*> arguments);

/// The same for the base in a constructor that is inherited from it, which hands its arguments on.
Code inherited_constructor_call(Twin& twin, const clang::CXXInheritedCtorInitExpr* e);

Signature constructor_signature(Twin& twin, const clang::CXXConstructorDecl* constructor);
std::string constructor_body(Twin& twin, const clang::CXXConstructorDecl* constructor);

}  // namespace graphlift::rules
