#pragma once

#include <clang/AST/Decl.h>

namespace graphlift {

/// `all_sum` and its kin. Their parameters are a tree, the ranks that they name, and the place of the call.
inline bool is_collective(const clang::FunctionDecl* callee) {
  return callee->getNumParams() > 1 &&
         callee->getQualifiedNameAsString() == "graph::distributed::" + callee->getNameAsString();
}

}  // namespace graphlift
