// Tells the text of a function that `host_call`, `host_value` and `trace_time` run from the text that becomes the
// graph.
#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

#include "analysis/program.h"

namespace graphlift::rules {

bool is_host_call(const Program& program, const clang::CallExpr* call);

/// Visits all that is written in a statement, lambdas' bodies too, until `visit` returns false for a part.
void visit_text(const clang::Stmt* root, llvm::function_ref<bool(const clang::Stmt*)> visit);

class HostCode {
 public:
  explicit HostCode(const Program& program) : program_(program) {}

  /// Whether the graph's own code makes no use of this parameter, capture or local of `function`. It then need not be
  /// tracked, whatever its type.
  bool is_unread(const clang::FunctionDecl* function, const clang::ValueDecl* variable);
  /// The same for a reference parameter, where that holds for every call that names the callee.
  bool takes_unread(const clang::FunctionDecl* callee, unsigned parameter);
  /// For a local lambda that is only ever given to `host_call` or `trace_time`, how many tensors it takes.
  std::optional<unsigned> host_lambda(const clang::FunctionDecl* function, const clang::VarDecl* variable);

 private:
  void scan(const clang::FunctionDecl* function);
  bool scan_node(const clang::FunctionDecl* function, const clang::Stmt* node);

  const Program& program_;
  llvm::DenseMap<const clang::FunctionDecl*, bool> is_scanned_;  ///< False while it is under way.
  llvm::DenseSet<std::pair<const clang::FunctionDecl*, const clang::ValueDecl*>> used_;
  llvm::DenseMap<const clang::VarDecl*, unsigned> handed_over_;
  llvm::DenseSet<const clang::Stmt*> skipped_;
};

/// A reference's operand, without conversions to `const` or to a base.
const clang::Expr* referred_object(const clang::Expr* e);

}  // namespace graphlift::rules
