#include "rules/twin.h"

namespace graphlift::rules {

Code Twin::refuse(clang::SourceLocation at, const std::string& what, const std::string& instead) {
  if (default_user != nullptr) at = default_user->getExprLoc();
  if (reasons_.insert(what).second) unit.refusals.unsupported(function, at.isValid() ? at : place, what, instead);
  return {"gl_refused"};
}

Code Twin::refuse(const clang::Stmt* at, const std::string& what, const std::string& instead) {
  const auto* e = llvm::dyn_cast<clang::Expr>(at);
  return refuse(e != nullptr ? e->getExprLoc() : at->getBeginLoc(), what, instead);
}

unsigned Twin::line_of(clang::SourceLocation at) const {
  return program.sources().getPresumedLineNumber(program.sources().getExpansionLoc(at));
}

}  // namespace graphlift::rules
