// Tells whether the order in which two operands are evaluated can show. It errs towards yes.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>

#include "analysis/program.h"

namespace graphlift::rules {

class OperandEffects {
 public:
  /// Each level includes those before it. Printing and drawing a random number count as writes.
  enum class Level : std::uint8_t { none, reads, throws, writes };

  explicit OperandEffects(const Program& program) : program_(program) {}

  Level of(const clang::Expr* operand);
  Level of_function(const clang::FunctionDecl* function);

 private:
  /// In a callee, a write to one of its own locals does not count.
  Level of_tree(const clang::Stmt* root, bool in_callee);
  Level of_node(const clang::Stmt* node, bool in_callee);
  Level of_library_call(const clang::CallExpr* call, bool in_callee) const;

  const Program& program_;
  llvm::DenseMap<const clang::Stmt*, Level> operands_;
  llvm::DenseMap<const clang::FunctionDecl*, Level> functions_;
};

}  // namespace graphlift::rules
