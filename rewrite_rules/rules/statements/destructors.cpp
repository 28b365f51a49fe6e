#include "rules/statements/destructors.h"

#include "analysis/walk.h"
#include "rules/expressions/evaluation_order.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/constructors.h"
#include "rules/objects/lambda_owners.h"
#include "rules/objects/tracking.h"
#include "rules/specifiers.h"
#include "rules/statements/declarations.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

const Expr* making_of(const VarDecl* variable) {
  const Expr* initial = unwrapped(variable->getInit());
  while (isa<CXXFunctionalCastExpr>(initial)) initial = unwrapped(cast<CastExpr>(initial)->getSubExpr());
  return initial;
}

std::string scoped_value(Twin& twin, const VarDecl* variable) {
  const QualType type = variable->getType();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const Expr* initial = making_of(variable);
  const auto* made = dyn_cast<CXXConstructExpr>(initial);
  const bool is_by_default = made != nullptr && made->getNumArgs() == 0;
  if (record->isAggregate() && (is_by_default || isa<InitListExpr, CXXParenListInitExpr>(initial))) {
    return cat("gl_::Scoped<", value_type_name(twin, type), ">{", dismantler(twin, record), ", [](auto&) {}",
               aggregate_parts(twin, type, is_by_default ? nullptr : initial), '}');
  }
  if (made == nullptr || made->getConstructor()->isCopyOrMoveConstructor()) return held(twin, initial, type);
  const auto call = [&] {
    return constructor_call(twin, made->getConstructor(), {made->getArgs(), made->getNumArgs()});
  };
  return in_evaluation_order(twin, made, call).text;
}

}  // namespace

const VarDecl* scoped_variable(const Twin& twin, const Stmt* s) {
  const auto* declared = dyn_cast<DeclStmt>(s);
  const auto* variable =
      declared != nullptr && declared->isSingleDecl() ? dyn_cast<VarDecl>(declared->getSingleDecl()) : nullptr;
  const bool is_plain = variable != nullptr && variable->hasLocalStorage() && !isa<DecompositionDecl>(variable);
  if (!is_plain) return nullptr;
  return is_scoped(twin.program, variable->getType()) || is_lambda_owner(twin.program, variable->getType()) ? variable
                                                                                                            : nullptr;
}

bool has_scoped_variable(const Twin& twin) {
  bool found = false;
  walk(twin.current,
       [&](const Stmt* node, SourceLocation /*at*/) { found = found || scoped_variable(twin, node) != nullptr; });
  return found;
}

std::string scoped_block(Twin& twin, const VarDecl* variable, llvm::ArrayRef<Stmt*> rest) {
  const QualType type = variable->getType();
  const SourceLocation at = twin.position.place = variable->getLocation();
  require_plain_local(twin, variable);
  std::string text = start_traced_line(twin, at);
  std::string object = cat("gl_scoped_", variable->getName());
  if (is_lambda_owner(twin.program, type)) {
    text += lambda_owner(twin, object, making_of(variable));
    text += cat(type.isConstQualified() ? "const auto& " : "auto& ", variable->getName());
  } else {
    if (require_walkable(twin, type, at) && require_fields(twin, type, at)) {
      text += cat("const auto ", object, " = ", scoped_value(twin, variable), "; ");
    }
    object += ".object";
    text += cat(type_name(twin, type), "& ", variable->getName());
  }
  text += cat(" = ", object, ';', introduce(twin, variable));

  const CXXDestructorDecl* destructor = own_destructor(type->getAsCXXRecordDecl());
  if (destructor != nullptr && !twin.program.has_twin(destructor)) {
    twin.refuse(at, Refusal::unseen_body, describe(destructor));
  }
  const std::string cleanup = destructor != nullptr ? cat(twin.unit.twin_name(destructor), '(', object, "); ") : "";
  return cat(text, " if (gl_::guarded([&] { ", cleanup, "}, ",
             code_lambda(twin, CompoundStmt::Create(twin.context, rest, {}, {}, {})), ")) return true;");
}

}  // namespace graphlift::rules
