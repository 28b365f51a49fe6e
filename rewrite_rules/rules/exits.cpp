#include "rules/exits.h"

#include "analysis/walk.h"
#include "rules/library_calls.h"
#include "rules/links.h"
#include "rules/names.h"
#include "rules/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {

using namespace clang;

namespace {

bool reads_variables(const Twin& twin, const Expr* e) {
  bool found = false;
  walk(e, twin.context, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* name = dyn_cast<DeclRefExpr>(node);
    found = found || isa<CXXThisExpr>(node) || (name != nullptr && isa<VarDecl, BindingDecl>(name->getDecl()));
  });
  return found;
}

/// For `Class(arguments)` and `Class{arguments}`, a function that throws it. The class itself need not be staged.
std::optional<std::string> construction_on_host(Twin& twin, const Expr* thrown) {
  const Expr* e = unwrapped(thrown);
  while (isa<CXXFunctionalCastExpr>(e)) e = unwrapped(cast<CastExpr>(e)->getSubExpr());
  std::vector<const Expr*> arguments;
  if (const auto* made = dyn_cast<CXXConstructExpr>(e);
      made != nullptr && !made->getConstructor()->isCopyOrMoveConstructor()) {
    arguments.assign(made->getArgs(), made->getArgs() + made->getNumArgs());
  } else if (const auto* list = dyn_cast<InitListExpr>(e)) {
    arguments.assign(list->inits().begin(), list->inits().end());
  } else {
    return std::nullopt;
  }
  const std::optional<std::string> name = try_type_name(twin, e->getType().getUnqualifiedType());
  const auto can_be_copied = [&](const Expr* each) { return is_walkable(twin.program, each->getType()); };
  if (!name || !llvm::all_of(arguments, can_be_copied)) return std::nullopt;
  return with_values(twin, arguments, cat("throw ", *name, isa<InitListExpr>(e) ? "{gl_values...}" : "(gl_values...)"));
}

}  // namespace

std::string exit_statement(Twin& twin, const Stmt* s) {
  if (isa<BreakStmt>(s)) return "return gl_::break_();";
  if (isa<ContinueStmt>(s)) return "return gl_::continue_();";
  const Expr* value = cast<ReturnStmt>(s)->getRetValue();
  if (value == nullptr) return "return gl_::return_();";
  if (value->getType()->isVoidType()) return discarded(twin, value) + "; return gl_::return_();";
  const VarDecl* local = cast<ReturnStmt>(s)->getNRVOCandidate();
  if (local != nullptr && local->isNRVOVariable() && !is_scoped(twin.program, local->getType())) {
    return cat("return gl_frame.give_in_place(", local_name(local), ");");
  }
  return cat("return gl_frame.give(", expression(twin, value).text, ");");
}

Code throw_expression(Twin& twin, const CXXThrowExpr* e) {
  const Expr* thrown = e->getSubExpr();
  if (thrown == nullptr) return twin.refuse(e, Refusal::rethrow);
  const bool is_users = user_class(twin.program, thrown->getType()) != nullptr;
  const std::optional<std::string> linked =
      is_users || reads_variables(twin, thrown) ? link(twin, unwrapped(thrown), std::nullopt).function : std::nullopt;
  const std::optional<std::string> made = is_users ? construction_on_host(twin, thrown) : std::nullopt;
  if (linked && is_users && !made) return {cat("gl_::throw_from(", *linked, ')')};

  std::string text;
  if (is_users || role_of(twin.program, thrown->getType()) != Role::other) {
    text = cat("gl_::throw_from(", made ? *made : with_values(twin, {thrown}, "((throw gl_values), ...)"), ')');
  } else {
    text = cat("gl_::throw_(", library_argument(twin, thrown), ')');
  }
  return {linked ? cat("(gl_::try_to_throw_from(", *linked, "), ", text, ')') : text};
}

}  // namespace graphlift::rules
