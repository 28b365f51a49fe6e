#include "rules/statements/exits.h"

#include "analysis/walk.h"
#include "rules/emission/links.h"
#include "rules/emission/moved_text.h"
#include "rules/expressions/lambdas.h"
#include "rules/library/library_calls.h"
#include "rules/names.h"
#include "rules/objects/scoped_objects.h"
#include "rules/objects/tracking.h"
#include "rules/statements/destructors.h"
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

/// The first version of GCC that makes this local the result itself, as Clang does. Only a later destructor can tell.
std::optional<int> first_gcc_in_place(const Twin& twin, const VarDecl* local) {
  if (!has_scoped_variable(twin)) return 0;
  bool is_only_result = true;
  walk(twin.current, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* exit = dyn_cast<ReturnStmt>(node);
    is_only_result = is_only_result && (exit == nullptr || exit->getNRVOCandidate() == local);
  });
  constexpr std::int64_t kBytesInRegisters = 16;
  const CXXRecordDecl* record = local->getType()->getAsCXXRecordDecl();
  if (record == nullptr || (record->canPassInRegisters() &&
                            twin.context.getTypeSizeInChars(local->getType()).getQuantity() <= kBytesInRegisters)) {
    return std::nullopt;
  }
  const bool is_outermost = llvm::any_of(twin.current->getBody()->children(), [&](const Stmt* each) {
    return isa<DeclStmt>(each) && llvm::is_contained(cast<DeclStmt>(each)->decls(), local);
  });
  constexpr int kFirstWithInnerBlocks = 14;
  return is_only_result && is_outermost ? 0 : kFirstWithInnerBlocks;
}

/// The place that a default argument would give to the exception.
bool takes_location(const Twin& twin, const Expr* thrown) {
  bool found = false;
  walk(thrown, twin.context, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* argument = dyn_cast<CXXDefaultArgExpr>(node);
    found = found || (argument != nullptr && is_current_location(argument->getExpr()));
  });
  return found;
}

}  // namespace

std::string exit_statement(Twin& twin, const Stmt* s) {
  if (isa<BreakStmt>(s)) return "return gl_::break_();";
  if (isa<ContinueStmt>(s)) return "return gl_::continue_();";
  const Expr* value = cast<ReturnStmt>(s)->getRetValue();
  if (value == nullptr) return "return gl_::return_();";
  if (value->getType()->isVoidType()) return discarded(twin, value) + "; return gl_::return_();";
  if (returns_scoped(twin.program, twin.current)) return scoped_return(twin, value);
  if (is_twins_lambda(twin.program, twin.current->getReturnType())) {
    return cat("return gl_frame.give(", named_lambda_type(twin, value->getType()), '(', expression(twin, value).text,
               "));");
  }
  const VarDecl* local = cast<ReturnStmt>(s)->getNRVOCandidate();
  if (local != nullptr && local->isNRVOVariable() && !is_scoped(twin.program, local->getType())) {
    const std::string name = local_name(local);
    const std::optional<int> first_gcc = first_gcc_in_place(twin, local);
    if (first_gcc == 0) return cat("return gl_frame.give_in_place(", name, ");");
    const std::string result = local->getType().isConstQualified() ? name : cat("gl_::moved(", name, ')');
    return cat("return gl_::kGccVersion == 0", first_gcc ? cat(" || gl_::kGccVersion >= ", *first_gcc) : "",
               " ? gl_frame.give_in_place(", name, ") : gl_frame.give(", result, ");");
  }
  return cat("return gl_frame.give(", expression(twin, value).text, ");");
}

Code throw_expression(Twin& twin, const CXXThrowExpr* e) {
  const Expr* thrown = e->getSubExpr();
  if (thrown == nullptr) return twin.refuse(e, Refusal::rethrow);
  if (takes_location(twin, thrown)) return twin.refuse(e, Refusal::current_location);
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
