#include "rules/twin.h"

namespace graphlift::rules {

Code Twin::refuse(clang::SourceLocation at, Refusal refusal, const std::string& subject) {
  if (position.default_user != nullptr) at = position.default_user->getExprLoc();
  if (at.isInvalid()) at = position.place;
  ++progress.refusals;
  // A type or a variable is mended in one place, and a construct wherever it stands.
  const bool is_construct = subject.empty() || refusal == Refusal::odd_expression || refusal == Refusal::odd_statement;
  if (reasons_.insert(cat(static_cast<int>(refusal), ' ', subject, ' ', is_construct ? line_of(at) : 0)).second)
    unit.refusals.unsupported(refusal, function, at, subject);
  return {"gl_refused"};
}

Code Twin::refuse(const clang::Stmt* at, Refusal refusal, const std::string& subject) {
  const auto* e = llvm::dyn_cast<clang::Expr>(at);
  return refuse(e != nullptr ? e->getExprLoc() : at->getBeginLoc(), refusal, subject);
}

unsigned Twin::line_of(clang::SourceLocation at) const {
  return program.sources().getPresumedLineNumber(program.sources().getExpansionLoc(at));
}

std::string spelt_type(const Twin& twin, clang::QualType type) {
  return cat('\'', type.getUnqualifiedType().getAsString(twin.context.getPrintingPolicy()), '\'');
}

std::string quoted_name(const clang::NamedDecl* declaration) { return cat('\'', declaration->getNameAsString(), '\''); }

std::string describe_construct(const clang::Stmt* s) {
  using clang::Stmt;
  switch (s->getStmtClass()) {
    case Stmt::CXXNewExprClass:
      return "'new'";
    case Stmt::CXXDeleteExprClass:
      return "'delete'";
    case Stmt::CXXTypeidExprClass:
      return "'typeid'";
    case Stmt::CXXTryStmtClass:
      return "'try'";
    case Stmt::StmtExprClass:
      return "a block in parentheses";
    case Stmt::BinaryConditionalOperatorClass:
      return "'?:' without a middle operand";
    case Stmt::CompoundLiteralExprClass:
      return "a compound literal";
    case Stmt::VAArgExprClass:
      return "'va_arg'";
    case Stmt::SourceLocExprClass:
      return "a source location";
    case Stmt::AtomicExprClass:
      return "an atomic operation";
    default:
      return "this construct";
  }
}

}  // namespace graphlift::rules
