#pragma once

#include <clang/AST/ExprCXX.h>

namespace graphlift {

/// What a call or a construction is given, with an operator's object told apart from its arguments.
struct Operands {
  /// Empty for a site that is neither.
  explicit Operands(const clang::Stmt* site) {
    if (const auto* construction = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(site)) {
      arguments = {construction->getArgs(), construction->getNumArgs()};
    } else if (const auto* call = llvm::dyn_cast_or_null<clang::CallExpr>(site)) {
      arguments = {call->getArgs(), call->getNumArgs()};
      const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(call->getDirectCallee());
      if (const auto* member = llvm::dyn_cast<clang::CXXMemberCallExpr>(call)) {
        object = member->getImplicitObjectArgument();
      } else if (llvm::isa<clang::CXXOperatorCallExpr>(call) && method && !method->isExplicitObjectMemberFunction()) {
        object = arguments.front();
        arguments = arguments.drop_front();
      }
    }
  }

  /// The object itself, or a pointer to it after `->`. Null for what is no method.
  const clang::Expr* object = nullptr;
  llvm::ArrayRef<const clang::Expr*> arguments;
};

}  // namespace graphlift
