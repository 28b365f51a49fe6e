#include <clang/AST/StmtCXX.h>

#include "analysis/walk.h"
#include "checks/checks.h"

namespace graphlift {

using namespace clang;

void check_unsupported(const Program& program, Refusals& refusals) {
  for (const FunctionDecl* function : program.call_graph().functions()) {
    walk(function, [&](const Stmt* node, SourceLocation at) {
      if (isa<GotoStmt, IndirectGotoStmt>(node)) refusals.refuse(Refusal::jump, function, at);
      if (isa<AsmStmt>(node)) refusals.refuse(Refusal::assembly, function, at);
      if (isa<CoroutineBodyStmt>(node)) refusals.refuse(Refusal::coroutine, function, function->getLocation());
    });
  }
}

}  // namespace graphlift
