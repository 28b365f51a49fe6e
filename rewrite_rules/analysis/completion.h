#pragma once

#include <clang/AST/Stmt.h>
#include <llvm/ADT/DenseMap.h>

#include <optional>

#include "analysis/program.h"

namespace graphlift {

/// The value of a condition that the compiler can work out. A missing one, as in `for (;;)`, is true.
std::optional<bool> constant_condition(const clang::Expr* condition, const clang::ASTContext& context);

/// Whether a `switch` has a `default`, or a case for every enumerator or for both booleans.
bool covers_every_value(const clang::SwitchStmt* choice, const clang::ASTContext& context);

/// The ways in which control can leave a statement.
struct Exits {
  bool falls_through = false;
  bool breaks = false;
  bool continues = false;
  bool returns = false;
};

/// Works out how statements end. In a template, what depends on its parameters is taken not to fall through.
class Completion {
 public:
  explicit Completion(const Program& program) : program_(program) {}
  Exits of(const clang::Stmt* statement);

 private:
  Exits find(const clang::Stmt* statement);
  Exits of_block(const clang::CompoundStmt* block);
  Exits of_if(const clang::IfStmt* branch);
  Exits of_loop(const clang::Expr* condition, const clang::Stmt* body, bool tests_first);
  Exits of_switch(const clang::SwitchStmt* choice);
  bool can_finish(const clang::Stmt* expression);
  bool can_return(const clang::CallExpr* call);

  const Program& program_;
  llvm::DenseMap<const clang::Stmt*, Exits> known_;
};

}  // namespace graphlift
