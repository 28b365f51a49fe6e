#include "rules/host_code.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include "analysis/library/library_calls.h"
#include "rules/twin.h"

namespace graphlift::rules {
namespace {

using namespace clang;

void add_lambda_text(const LambdaExpr* lambda, std::vector<const Stmt*>& pending) {
  for (const auto& [capture, initial] : llvm::zip(lambda->captures(), lambda->capture_inits())) {
    if (capture.getCaptureKind() != LCK_ByRef || lambda->isInitCapture(&capture)) pending.push_back(initial);
  }
  if (const FunctionTemplateDecl* generic = lambda->getDependentCallOperator()) {
    for (const FunctionDecl* each : generic->specializations()) pending.push_back(each->getBody());
  } else {
    pending.push_back(lambda->getBody());
  }
}

const VarDecl* named_lambda(const Expr* e) {
  const auto* name = dyn_cast<DeclRefExpr>(unwrapped(e));
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  const bool is_local = variable != nullptr && variable->isLocalVarDecl() && variable->hasLocalStorage();
  return is_local && variable->hasInit() && isa<LambdaExpr>(unwrapped(variable->getInit())) ? variable : nullptr;
}

}  // namespace

bool is_host_call(const Program& program, const CallExpr* call) {
  return host_function_position(call->getDirectCallee(), program).has_value();
}

const Expr* referred_object(const Expr* e) {
  const auto* cast = dyn_cast<ImplicitCastExpr>(e->IgnoreParens());
  const bool keeps_object = cast != nullptr && cast->isGLValue() && cast->getCastKind() != CK_UserDefinedConversion;
  return keeps_object ? referred_object(cast->getSubExpr()) : e->IgnoreParens();
}

void visit_text(const Stmt* root, llvm::function_ref<bool(const Stmt*)> visit) {
  std::vector<const Stmt*> pending{root};
  while (!pending.empty()) {
    const Stmt* node = pending.back();
    pending.pop_back();
    if (node == nullptr || !visit(node)) continue;
    const auto first = static_cast<std::ptrdiff_t>(pending.size());
    if (const auto* lambda = dyn_cast<LambdaExpr>(node)) {
      add_lambda_text(lambda, pending);
    } else if (const auto* opaque = dyn_cast<OpaqueValueExpr>(node)) {
      pending.push_back(opaque->getSourceExpr());
    } else {
      llvm::append_range(pending, node->children());
    }
    std::reverse(pending.begin() + first, pending.end());
  }
}

bool HostCode::scan_node(const FunctionDecl* function, const Stmt* node) {
  if (skipped_.contains(node)) return false;
  if (const auto* name = dyn_cast<DeclRefExpr>(node)) used_.insert({function, name->getDecl()});
  const auto* call = dyn_cast<CallExpr>(node);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (const std::optional<unsigned> position = host_function_position(callee, program_)) {
    const Expr* hosted = call->getArg(*position);
    skipped_.insert(hosted);
    if (const VarDecl* variable = named_lambda(hosted)) handed_over_[variable] = call->getNumArgs() - *position - 1;
  } else if (callee != nullptr) {
    const unsigned first = isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(callee) ? 1 : 0;
    for (unsigned i = first; i < call->getNumArgs(); ++i) {
      const Expr* argument = call->getArg(i);
      if (isa<DeclRefExpr>(referred_object(argument)) && takes_unread(callee, i - first)) skipped_.insert(argument);
    }
  }
  return true;
}

void HostCode::scan(const FunctionDecl* function) {
  if (!is_scanned_.try_emplace(function, false).second) return;
  std::vector<const Stmt*> roots{function->getBody()};
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
    for (const CXXCtorInitializer* member : constructor->inits()) roots.push_back(member->getInit());
  }
  const auto scan_all = [&] {
    for (const Stmt* root : roots) visit_text(root, [&](const Stmt* node) { return scan_node(function, node); });
  };
  const std::size_t known = handed_over_.size();
  scan_all();
  // A lambda is declared before the uses that show it to be the host's.
  if (handed_over_.size() > known) {
    for (const auto& [variable, count] : handed_over_) {
      if (!used_.contains({function, variable})) skipped_.insert(variable->getInit());
    }
    for (auto use = used_.begin(); use != used_.end(); ++use) {
      if (use->first == function) used_.erase(use);
    }
    scan_all();
  }
  is_scanned_[function] = true;
}

bool HostCode::is_unread(const FunctionDecl* function, const ValueDecl* variable) {
  scan(function);
  return is_scanned_.lookup(function) && !used_.contains({function, variable});
}

bool HostCode::takes_unread(const FunctionDecl* callee, unsigned parameter) {
  callee = representative(callee);
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (program_.origin(callee) != Origin::user || (method != nullptr && method->isVirtual())) return false;
  if (parameter >= callee->getNumParams()) return false;
  const QualType type = callee->getParamDecl(parameter)->getType();
  return type->isReferenceType() && type.getNonReferenceType()->isObjectType() &&
         is_unread(callee, callee->getParamDecl(parameter));
}

std::optional<unsigned> HostCode::host_lambda(const FunctionDecl* function, const VarDecl* variable) {
  if (!is_unread(function, variable) || !handed_over_.contains(variable)) return std::nullopt;
  return handed_over_.lookup(variable);
}

}  // namespace graphlift::rules
