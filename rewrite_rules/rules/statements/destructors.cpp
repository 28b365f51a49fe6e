#include "rules/statements/destructors.h"

#include "analysis/walk.h"
#include "rules/expressions/evaluation_order.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/constructors.h"
#include "rules/objects/lambda_owners.h"
#include "rules/objects/scoped_objects.h"
#include "rules/objects/tracking.h"
#include "rules/specifiers.h"
#include "rules/statements/declarations.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// That of the object which lives as long as the variable: its own, or a temporary's that it prolongs.
QualType owned_type(const VarDecl* variable) {
  const Expr* initial = variable->hasInit() ? variable->getInit()->IgnoreParens() : nullptr;
  if (const auto* full = dyn_cast_or_null<ExprWithCleanups>(initial)) initial = full->getSubExpr();
  const bool prolongs = variable->getType()->isReferenceType() && isa_and_nonnull<MaterializeTemporaryExpr>(initial);
  return prolongs ? variable->getType().getNonReferenceType() : variable->getType();
}

bool is_guard(const Twin& twin, const Decl* declaration) {
  const auto* variable = dyn_cast<VarDecl>(declaration);
  return variable != nullptr && variable->hasLocalStorage() && !isa<DecompositionDecl>(variable) &&
         (is_scoped(twin.program, owned_type(variable)) || is_lambda_owner(twin.program, variable->getType()));
}

bool declares_guard(const Twin& twin, const Stmt* s) {
  const auto* declared = dyn_cast_or_null<DeclStmt>(s);
  return declared != nullptr && llvm::any_of(declared->decls(), [&](const Decl* each) { return is_guard(twin, each); });
}

}  // namespace

const VarDecl* scoped_variable(const Twin& twin, const Stmt* s) {
  return declares_guard(twin, s) && cast<DeclStmt>(s)->isSingleDecl()
             ? cast<VarDecl>(cast<DeclStmt>(s)->getSingleDecl())
             : nullptr;
}

std::vector<Stmt*> with_guards_apart(const Twin& twin, llvm::ArrayRef<Stmt*> statements) {
  std::vector<Stmt*> apart;
  for (Stmt* s : statements) {
    if (!declares_guard(twin, s)) {
      apart.push_back(s);
      continue;
    }
    for (Decl* each : cast<DeclStmt>(s)->decls())
      apart.push_back(new (twin.context) DeclStmt(DeclGroupRef(each), s->getBeginLoc(), s->getEndLoc()));
  }
  return apart;
}

std::vector<Stmt*> guarding_declarations(const Twin& twin, const Stmt* s) {
  std::vector<const Stmt*> parts;
  if (const auto* branch = dyn_cast<IfStmt>(s)) parts = {branch->getInit(), branch->getConditionVariableDeclStmt()};
  if (const auto* cases = dyn_cast<SwitchStmt>(s)) parts = {cases->getInit(), cases->getConditionVariableDeclStmt()};
  if (const auto* loop = dyn_cast<ForStmt>(s)) parts = {loop->getInit()};
  if (const auto* loop = dyn_cast<CXXForRangeStmt>(s)) parts = {loop->getInit()};
  std::erase_if(parts,
                [&](const Stmt* each) { return each == nullptr || llvm::is_contained(twin.position.hoisted, each); });
  if (llvm::none_of(parts, [&](const Stmt* each) { return declares_guard(twin, each); })) return {};
  std::vector<Stmt*> declarations;
  for (const Stmt* each : parts) declarations.push_back(const_cast<Stmt*>(each));
  return declarations;
}

bool has_scoped_variable(const Twin& twin) {
  bool found = false;
  walk(twin.current, [&](const Stmt* node, SourceLocation /*at*/) { found = found || declares_guard(twin, node); });
  return found;
}

std::string scoped_block(Twin& twin, const VarDecl* variable, llvm::ArrayRef<Stmt*> rest) {
  const QualType type = owned_type(variable);
  const SourceLocation at = twin.position.place = variable->getLocation();
  require_plain_local(twin, variable);
  std::string text = start_traced_line(twin, at);
  std::string object = cat("gl_scoped_", variable->getName());
  if (is_lambda_owner(twin.program, type)) {
    text += lambda_owner(twin, object, making_of(variable->getInit()));
    text += cat(type.isConstQualified() ? "const auto& " : "auto& ", variable->getName());
  } else {
    text += cat("const auto ", object, " = ", scoped_value(twin, type, variable->getInit()), "; ");
    object += ".object";
    text += cat(type_name(twin, type), "& ", variable->getName());
  }
  text += cat(" = ", object, ';', introduce(twin, variable));

  const std::string cleanup = destruction(twin, type, object);
  return cat(text, " if (gl_::guarded([&] { ", cleanup, "}, ",
             code_lambda(twin, CompoundStmt::Create(twin.context, rest, {}, {}, {})), ")) return true;");
}

}  // namespace graphlift::rules
