#include <clang/AST/StmtCXX.h>

#include "analysis/library/library_calls.h"
#include "analysis/types.h"
#include "analysis/walk.h"
#include "checks/checks.h"

namespace graphlift {
namespace {

using namespace clang;
using Functions = llvm::SetVector<const FunctionDecl*>;

bool is_tensor_code(const Stmt* node, const Program& program) {
  const auto* expression = dyn_cast<Expr>(node);
  if (expression == nullptr || expression->getType().isNull()) return false;
  if (const auto* call = dyn_cast<CallExpr>(node); call && host_function_position(call->getDirectCallee(), program)) {
    return call->getDirectCallee()->getName() != "trace_time";
  }
  return is_staged_whole(expression->getType(), program);
}

/// The functions that have tensor code, themselves or in a callee.
Functions functions_with_tensors(const Program& program) {
  Functions found;
  for (const FunctionDecl* function : program.call_graph().functions()) {
    walk(function, [&](const Stmt* node, SourceLocation) {
      if (is_tensor_code(node, program)) found.insert(function);
    });
  }
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const Call* call : program.call_graph().calls_to(found[next])) found.insert(call->caller);
  }
  return found;
}

}  // namespace

void check_try_catch(const Program& program, Refusals& refusals) {
  const Functions with_tensors = functions_with_tensors(program);
  for (const FunctionDecl* function : with_tensors) {
    walk(function, [&](const Stmt* statement, SourceLocation try_at) {
      const auto* attempt = dyn_cast<CXXTryStmt>(statement);
      if (attempt == nullptr) return;
      bool found = false;
      walk(attempt->getTryBlock(), program.context(), [&](const Stmt* node, SourceLocation) {
        found = found || is_tensor_code(node, program) ||
                llvm::any_of(program.call_graph().calls_at(function, node),
                             [&](const Call* call) { return with_tensors.contains(call->callee); });
      });
      if (found) refusals.refuse(Refusal::try_catch, function, try_at);
    });
  }
}

}  // namespace graphlift
