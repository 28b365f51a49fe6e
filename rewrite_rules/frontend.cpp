#include "frontend.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

#include "analysis/program.h"
#include "attributes.h"
#include "checks/checks.h"
#include "checks/refusals.h"
#include "rules/rewrite.h"

namespace graphlift {
namespace {

class Transpiler : public clang::ASTConsumer {
 public:
  Transpiler(clang::CompilerInstance& compiler, Outcome& outcome)
      : outcome_(outcome), spelling_(compiler.getDiagnostics()), includes_(compiler.getPreprocessor()) {
    compiler.getPreprocessor().setTokenWatcher([this](const clang::Token& token) { spelling_.see(token); });
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    const Program program(context, spelling_.annotations());
    Refusals refusals(program);
    run_checks(program, refusals);
    std::optional<std::string> rewritten = rules::rewrite(program, includes_, refusals);
    if (refusals.emit()) {
      outcome_.status = Outcome::Status::refused;
    } else {
      outcome_ = {Outcome::Status::clean, std::move(rewritten)};
    }
  }

 private:
  Outcome& outcome_;
  AttributeSpelling spelling_;
  rules::Includes includes_;
};

class TranspileAction : public clang::ASTFrontendAction {
 public:
  explicit TranspileAction(Outcome& outcome) : outcome_(outcome) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    // Warnings are for the user's compiler to give. Under -Werror they would also hide the refusals.
    compiler.getDiagnostics().setIgnoreAllWarnings(true);
    return std::make_unique<Transpiler>(compiler, outcome_);
  }

 private:
  Outcome& outcome_;
};

}  // namespace

std::unique_ptr<clang::FrontendAction> make_transpile_action(Outcome& outcome) {
  register_attributes();
  outcome = {};
  return std::make_unique<TranspileAction>(outcome);
}

}  // namespace graphlift
