#pragma once

#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace graphlift {

/// The parts of a statement that run with it. Default arguments and the `get` calls of structured bindings are among
/// them; unevaluated operands, constants, discarded sides of `if constexpr` and the bodies of lambdas and coroutines
/// are not.
llvm::SmallVector<const clang::Stmt*, 4> evaluated_children(const clang::Stmt* statement,
                                                            const clang::ASTContext& context);

/// Gets each node and where to report it, which for a default argument is the call that uses it.
using NodeVisitor = llvm::function_ref<void(const clang::Stmt*, clang::SourceLocation)>;

/// Visits a statement and all that runs with it, parents first.
void walk(const clang::Stmt* root, const clang::ASTContext& context, NodeVisitor visit);
/// Visits a function's member initialisers and body.
void walk(const clang::FunctionDecl* function, NodeVisitor visit);

}  // namespace graphlift
