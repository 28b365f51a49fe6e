#include "rules/emission/moved_text.h"

#include <clang/AST/RecursiveASTVisitor.h>

#include "analysis/walk.h"
#include "rules/emission/instances.h"
#include "rules/expressions/literals.h"
#include "rules/host_code.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// Declares `gl_7__func__` and its like at the top of the current function, and returns their prefix.
std::optional<std::string> declare_names(Twin& twin) {
  const Stmt* body = twin.current->getBody();
  // C++20 allows no static in a `constexpr` function.
  if (!isa_and_nonnull<CompoundStmt>(body) || twin.current->isConstexprSpecified() || twin.position.is_initialising ||
      twin.position.default_user != nullptr) {
    return std::nullopt;
  }
  std::string prefix = cat("gl_", twin.unit.number_of(body->getBeginLoc()));
  std::string text;
  for (const char* name : {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"}) {
    text += cat(" [[maybe_unused]] static constexpr auto& ", prefix, name, " = __extension__ ", name, ';');
  }
  if (!twin.unit.edits.insert_after(body->getBeginLoc(), text, Edits::Role::function_names)) return std::nullopt;
  return prefix;
}

bool is_in_assertion(const Twin& twin, const Expr* e) {
  return twin.program.sources().isInSystemMacro(e->getExprLoc());
}

/// Whether a lambda in the text asks for its own name, which has the names of the functions around it.
bool has_lambda_that_names_itself(const Twin& twin, const Stmt* text) {
  bool found = false;
  const auto find = [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* name = dyn_cast<PredefinedExpr>(node);
    found = found || (isa<Expr>(node) && is_current_location(cast<Expr>(node))) ||
            (name != nullptr && name->getIdentKind() == PredefinedIdentKind::PrettyFunction &&
             !is_in_assertion(twin, name));
  };
  visit_text(text, [&](const Stmt* node) {
    if (const auto* lambda = dyn_cast<LambdaExpr>(node)) walk(lambda->getBody(), twin.context, find);
    return !found;
  });
  return found;
}

class DecltypeUses : public RecursiveASTVisitor<DecltypeUses> {
 public:
  DecltypeUses(Edits& edits, const ValueDecl* variable) : edits_(edits), variable_(variable) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): that is how the visitor is told what to do.
  bool VisitDecltypeTypeLoc(DecltypeTypeLoc use) {
    return !is_variable(use.getUnderlyingExpr()) || edits_.wrap(use.getSourceRange(), " gl_::Declared<", ">");
  }
  bool VisitVarDecl(VarDecl* other) { return !is_decltype_auto(other->getType()) || !is_variable(other->getInit()); }
  bool VisitLambdaExpr(LambdaExpr* lambda) { return keeps_result(lambda->getCallOperator()); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  bool keeps_result(const FunctionDecl* function) const {
    bool keeps = true;
    if (!is_decltype_auto(function->getDeclaredReturnType())) return keeps;
    walk(function, [&](const Stmt* node, SourceLocation /*at*/) {
      const auto* exit = dyn_cast<ReturnStmt>(node);
      keeps = keeps && (exit == nullptr || !is_variable(exit->getRetValue()));
    });
    return keeps;
  }

 private:
  static bool is_decltype_auto(QualType type) {
    const AutoType* deduced = type->getContainedAutoType();
    return deduced != nullptr && deduced->isDecltypeAuto();
  }

  /// Without parentheses, with which it is a reference already.
  bool is_variable(const Expr* e) const {
    if (e == nullptr) return false;
    if (const auto* copy = dyn_cast<CXXConstructExpr>(e->IgnoreImplicit()); copy != nullptr && copy->getNumArgs() == 1)
      e = copy->getArg(0);
    const auto* name = dyn_cast<DeclRefExpr>(e->IgnoreImplicit());
    return name != nullptr && name->getDecl() == variable_;
  }

  Edits& edits_;
  const ValueDecl* variable_;
};

}  // namespace

bool is_current_location(const Expr* e) {
  const auto* call = dyn_cast<CallExpr>(e->IgnoreImplicit());
  return call != nullptr && std_name(call->getType()) == "source_location" && call->getDirectCallee() != nullptr &&
         call->getDirectCallee()->getNameAsString() == "current";
}

bool keep_function_name(Twin& twin, const Stmt* text) {
  bool kept = !has_lambda_that_names_itself(twin, text);
  walk(text, twin.context, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* builtin = dyn_cast<SourceLocExpr>(node);
    if ((builtin != nullptr && builtin->getIdentKind() == SourceLocIdentKind::Function) ||
        (isa<Expr>(node) && is_current_location(cast<Expr>(node)))) {
      kept = false;
    }
    const auto* name = dyn_cast<PredefinedExpr>(node);
    if (name == nullptr || is_in_assertion(twin, name)) return;
    const std::optional<std::string> prefix = name->getLocation().isFileID() ? declare_names(twin) : std::nullopt;
    kept = kept && prefix && twin.unit.edits.insert(name->getLocation(), *prefix, Edits::Role::prefix);
  });
  return kept;
}

bool keep_declared_type(Twin& twin, const ValueDecl* variable, const Stmt* text) {
  if (variable->getType()->isReferenceType()) return true;
  DecltypeUses uses(twin.unit.edits, variable);
  return (text != twin.current->getBody() || uses.keeps_result(twin.current)) &&
         uses.TraverseStmt(const_cast<Stmt*>(text));
}

Code function_name(Twin& twin, const PredefinedExpr* e) {
  // A failed `assert` ends the program either way, which is no reason to edit a header or a lambda.
  const bool is_handed_over =
      e->getIdentKind() == PredefinedIdentKind::PrettyFunction &&
      (!is_in_assertion(twin, e) ||
       (twin.program.sources().isInMainFile(twin.current->getLocation()) && !twin.current->isConstexpr()));
  if (!is_handed_over) return string_literal(twin, e->getFunctionName());
  const SourceLocation brace = twin.current->getBody()->getBeginLoc();
  const Instance place =
      instance_of(twin, twin.current, twin.unit.number_of(twin.current->getBody()->getEndLoc()), true);
  const std::optional<std::string> prefix = place.in_twin ? declare_names(twin) : std::nullopt;
  if (prefix &&
      twin.unit.edits.insert_after(
          brace, cat(" gl_::share<", place.in_original, ">([] { return +", *prefix, "__PRETTY_FUNCTION__; });"),
          Edits::Role::sharing)) {
    return {cat("gl_::shared<", *place.in_twin, ", const char*>()")};
  }
  return is_in_assertion(twin, e) ? string_literal(twin, e->getFunctionName())
                                  : twin.refuse(e, Refusal::unreachable_function_name);
}

}  // namespace graphlift::rules
