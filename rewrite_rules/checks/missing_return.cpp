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
  // In a template, the result may turn out to be `void`.
  if (result->isVoidType() || result->isDependentType() || result->isUndeducedType()) return;
  if (function->isMain() || function->isImplicit() || function->isDefaulted()) return;
  if (!completion.of(body).falls_through) return;

  if (const Stmt* leak = leaking_statement(body, completion)) {
    refusals.refuse(Refusal::missing_return, function, leak->getBeginLoc(), word_for(leak),
                    {{body->getEndLoc(), "the end is reached here, with no value to return"}});
  } else {
    refusals.refuse(Refusal::no_return, function, body->getEndLoc());
  }
}

}  // namespace

void check_missing_return(const Program& program, Refusals& refusals) {
  Completion completion(program);
  for (const FunctionDecl* function : program.call_graph().functions()) check_function(function, completion, refusals);
  for (const FunctionDecl* function : program.graph_templates()) check_function(function, completion, refusals);
}

}  // namespace graphlift
