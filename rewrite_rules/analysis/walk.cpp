#include "analysis/walk.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace graphlift {
namespace {

using namespace clang;
using Children = llvm::SmallVector<const Stmt*, 4>;

void add_initialisers(const DeclStmt* statement, Children& children) {
  for (const Decl* declaration : statement->decls()) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    if (variable == nullptr || variable->isConstexpr()) continue;
    children.push_back(variable->getInit());
    if (const auto* decomposition = dyn_cast<DecompositionDecl>(variable)) {
      for (const BindingDecl* binding : decomposition->bindings()) {
        if (const VarDecl* holder = binding->getHoldingVar()) children.push_back(holder->getInit());
      }
    }
  }
}

bool is_unevaluated(const Stmt* statement) {
  if (const auto* type_id = dyn_cast<CXXTypeidExpr>(statement)) return !type_id->isPotentiallyEvaluated();
  return isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, ConstantExpr, CoroutineBodyStmt>(statement);
}

}  // namespace

Children evaluated_children(const Stmt* statement, const ASTContext& context) {
  Children children;
  const auto* branch = dyn_cast<IfStmt>(statement);
  if (const auto taken = branch != nullptr ? branch->getNondiscardedCase(context) : std::nullopt) {
    children = {branch->getInit(), *taken};
  } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    add_initialisers(declarations, children);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) {
    children.append(lambda->capture_init_begin(), lambda->capture_init_end());
  } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(statement)) {
    children = {argument->getExpr()};
  } else if (const auto* initialiser = dyn_cast<CXXDefaultInitExpr>(statement)) {
    children = {initialiser->getExpr()};
  } else if (const auto* copy = dyn_cast<ArrayInitLoopExpr>(statement)) {
    children = {copy->getCommonExpr()->getSourceExpr(), copy->getSubExpr()};
  } else if (!is_unevaluated(statement)) {
    children.append(statement->child_begin(), statement->child_end());
    if (const auto* list = dyn_cast<InitListExpr>(statement)) children.push_back(list->getArrayFiller());
  }
  llvm::erase(children, nullptr);
  return children;
}

void walk(const Stmt* root, const ASTContext& context, NodeVisitor visit) {
  struct Pending {
    const Stmt* node;
    SourceLocation parent;
    bool borrowed;
  };
  if (root == nullptr) return;
  llvm::SmallVector<Pending, 32> pending{{root, root->getBeginLoc(), false}};
  while (!pending.empty()) {
    const auto [node, parent, borrowed] = pending.pop_back_val();
    const auto* expression = dyn_cast<Expr>(node);
    SourceLocation at = expression != nullptr ? expression->getExprLoc() : node->getBeginLoc();
    if (borrowed || at.isInvalid()) at = parent;
    visit(node, at);
    const Children children = evaluated_children(node, context);
    for (const Stmt* child : llvm::reverse(children)) {
      pending.push_back({child, at, borrowed || isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(node)});
    }
  }
}

void walk(const FunctionDecl* function, NodeVisitor visit) {
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
    for (const CXXCtorInitializer* member : constructor->inits()) {
      walk(member->getInit(), function->getASTContext(), visit);
    }
  }
  walk(function->getBody(), function->getASTContext(), visit);
}

}  // namespace graphlift
