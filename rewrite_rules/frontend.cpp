#include "frontend.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

#include "analysis/program.h"
#include "attributes.h"
#include "checks/checks.h"
#include "checks/refusals.h"

namespace graphlift {
namespace {

class Transpiler : public clang::ASTConsumer {
 public:
  Transpiler(clang::CompilerInstance& compiler, Outcome& outcome)
      : outcome_(outcome), spelling_(compiler.getDiagnostics()) {
    compiler.getPreprocessor().setTokenWatcher([this](const clang::Token& token) { spelling_.see(token); });
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    const Program program(context, spelling_.annotations());
    Refusals refusals(program);
    run_checks(program, refusals);
    outcome_.status = refusals.emit() ? Outcome::Status::refused : Outcome::Status::clean;
  }

 private:
  Outcome& outcome_;
  AttributeSpelling spelling_;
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
