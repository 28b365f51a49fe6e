#include "rules/exits.h"

#include "rules/library_calls.h"
#include "rules/types.h"

namespace graphlift::rules {

using namespace clang;

std::string exit_statement(Twin& twin, const Stmt* s) {
  if (isa<BreakStmt>(s)) return "return gl_::break_();";
  if (isa<ContinueStmt>(s)) return "return gl_::continue_();";
  const Expr* value = cast<ReturnStmt>(s)->getRetValue();
  if (value == nullptr) return "return gl_::return_();";
  if (value->getType()->isVoidType()) return discarded(twin, value) + "; return gl_::return_();";
  return cat("return gl_frame.give(", expression(twin, value).text, ");");
}

Code throw_expression(Twin& twin, const CXXThrowExpr* e) {
  const Expr* thrown = e->getSubExpr();
  if (thrown == nullptr) return twin.refuse(e, "a rethrow cannot be staged", "throw a new exception");
  // The exception is made while tracing, when tensors have no values.
  if (any_part(twin.program, thrown->getType(), [&](QualType part) { return twin.program.is_tensor(part); })) {
    return twin.refuse(e, "an exception that holds a tensor cannot be staged", "print the tensor before throwing");
  }
  return {cat("gl_::throw_(", library_argument(twin, thrown), ')')};
}

}  // namespace graphlift::rules
