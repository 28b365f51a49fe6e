// A class that derives from lambdas to overload them. A twin's lambdas have other types, and Clang has resolved each
// call already, so the twin keeps them in a tuple.
//
//   Overloaded{[](const Circle&) {...}, [](const Wall&) {...}}(wall)
// becomes
//   std::get<1>(std::make_tuple([&](const Circle&) {...}, [&](const Wall&) {...}))(wall)
#include "analysis/program.h"
#include "rules/library_types/library_types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// Whether the constructor does no more than give each base the argument at its position.
bool only_passes_on(const CXXConstructExpr* e) {
  const auto* constructor = cast<CXXConstructorDecl>(representative(e->getConstructor()));
  const auto* body = dyn_cast_or_null<CompoundStmt>(constructor->getBody());
  const auto fits = [&](const CXXBaseSpecifier& base, const Expr* argument) {
    return constructor->getASTContext().hasSameUnqualifiedType(base.getType(), argument->getType());
  };
  const auto bases = constructor->getParent()->bases();
  return body != nullptr && body->body_empty() &&
         std::equal(bases.begin(), bases.end(), e->arg_begin(), e->arg_end(), fits);
}

std::optional<Code> made(Twin& twin, const Expr* e) {
  if (const auto* constructed = dyn_cast<CXXConstructExpr>(e)) {
    if (constructed->getConstructor()->isCopyOrMoveConstructor()) return std::nullopt;
    if (!only_passes_on(constructed)) return twin.refuse(e, Refusal::odd_lambda_owner);
  } else if (const auto* braces = dyn_cast<InitListExpr>(e);
             braces != nullptr ? braces->isTransparent() : !isa<CXXParenListInitExpr>(e)) {
    return std::nullopt;
  }
  std::vector<std::string> lambdas;
  for (const Stmt* each : e->children()) lambdas.push_back(expression(twin, cast<Expr>(each)).text);
  return Code{cat("::std::make_tuple(", commas(lambdas), ')')};
}

}  // namespace

bool is_overload_set(const Program& program, QualType type) {
  const CXXRecordDecl* record = user_class(program, type);
  if (record == nullptr || !record->hasDefinition() || record->getNumBases() == 0 || !record->field_empty())
    return false;
  return !record->hasUserDeclaredDestructor() && llvm::all_of(record->bases(), [&](const CXXBaseSpecifier& base) {
    const CXXRecordDecl* closure = base.getType()->getAsCXXRecordDecl();
    return closure != nullptr && closure->isLambda() && !is_outside_closure(program, base.getType());
  });
}

std::optional<Code> overload_set_expression(Twin& twin, const Expr* e) {
  if (is_overload_set(twin.program, e->getType())) return made(twin, e);
  const auto* to_base = dyn_cast<CastExpr>(e);
  if (to_base == nullptr || to_base->path_empty() || !is_overload_set(twin.program, to_base->getSubExpr()->getType())) {
    return std::nullopt;
  }
  const auto bases = to_base->getSubExpr()->getType()->getAsCXXRecordDecl()->bases();
  const auto* base = llvm::find_if(bases, [&](const CXXBaseSpecifier& each) {
    return twin.context.hasSameUnqualifiedType(each.getType(), e->getType());
  });
  return Code{cat("::std::get<", base - bases.begin(), ">(", expression(twin, to_base->getSubExpr()).text, ')')};
}

}  // namespace graphlift::rules
