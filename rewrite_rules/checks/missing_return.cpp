#include <clang/AST/StmtCXX.h>

#include "analysis/completion.h"
#include "checks/checks.h"

namespace graphlift {
namespace {

using namespace clang;

/// The outermost `if`, `switch` or loop that both returns and falls through. Of several, the last is the one to mend.
const Stmt* leaking_statement(const Stmt* statement, Completion& completion) {
  const Exits exits = completion.of(statement);
  if (!exits.returns || !exits.falls_through) return nullptr;
  if (isa<IfStmt, SwitchStmt, WhileStmt, DoStmt, ForStmt, CXXForRangeStmt>(statement)) return statement;
  const Stmt* last = nullptr;
  for (const Stmt* part : statement->children()) {
    if (const Stmt* leak = leaking_statement(part, completion)) last = leak;
  }
  return last;
}

const char* word_for(const Stmt* statement) {
  if (isa<IfStmt>(statement)) return "'if'";
  return isa<SwitchStmt>(statement) ? "'switch'" : "loop";
}

void check_function(const FunctionDecl* function, Completion& completion, Refusals& refusals) {
  const QualType result = function->getReturnType();
  const Stmt* body = function->getBody();
  if (result->isVoidType()) return;
  if (function->isMain() || function->isImplicit() || function->isDefaulted()) return;
  if (!completion.of(body).falls_through) return;

  if (const Stmt* leak = leaking_statement(body, completion)) {
    refusals.refuse(Refusal::missing_return, function, leak->getBeginLoc(), word_for(leak),
                    {{body->getEndLoc(), "the end is reached here, with no value to return"}});
  } else if (!result->isDependentType()) {
    refusals.refuse(Refusal::no_return, function, body->getEndLoc());
  }
}

}  // namespace

void check_missing_return(const Program& program, Refusals& refusals) {
  Completion completion(program);
  for (const FunctionDecl* function : program.call_graph().functions()) check_function(function, completion, refusals);

  // A template that nothing instantiates yet is checked as written, unless its result may be deduced as `void`.
  llvm::DenseSet<SourceLocation> instantiated;
  for (const FunctionDecl* function : program.graph_functions())
    instantiated.insert(function->getBody()->getBeginLoc());
  for (const FunctionDecl* function : program.graph_templates()) {
    if (function->getDeclaredReturnType()->getContainedAutoType() != nullptr || function->getBody() == nullptr)
      continue;
    if (!instantiated.contains(function->getBody()->getBeginLoc())) check_function(function, completion, refusals);
  }
}

}  // namespace graphlift
