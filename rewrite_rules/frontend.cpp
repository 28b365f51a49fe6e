#include "frontend.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

#include "analysis/program.h"
#include "analysis/types.h"
#include "attributes.h"
#include "checks/checks.h"
#include "checks/refusals.h"
#include "following.h"
#include "rules/rewrite.h"

namespace graphlift {
namespace {

class Transpiler : public clang::ASTConsumer {
 public:
  Transpiler(clang::CompilerInstance& compiler, Outcome& outcome)
      : compiler_(compiler),
        outcome_(outcome),
        preprocessor_(compiler.getPreprocessor()),
        spelling_(compiler.getDiagnostics()),
        includes_(compiler.getPreprocessor()),
        macros_(compiler.getPreprocessor()),
        expansions_(compiler.getPreprocessor()) {
    refuse_feature_tests(compiler.getPreprocessor());
    compiler.getPreprocessor().setTokenWatcher([this](const clang::Token& token) {
      spelling_.see(token);
      expansions_.see(token);
    });
  }

  /// Asked only of bodies that nothing needs to compile the rest. A template's may instantiate the user's.
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    return !function->isTemplated() && in_standard_library(function) &&
           preprocessor_.getSourceManager().isInSystemHeader(function->getLocation());
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    Extent extent = whole_unit(context, spelling_.annotations());
    extent.sema = &compiler_.getSema();
    Program program(context, preprocessor_, std::move(extent));
    follow_function_targets(program);
    if (!program.graph_functions().empty()) {
      const clang::SourceManager& sources = program.sources();
      outcome_.first_function = sources.getFileLoc(program.graph_functions()[0]->getLocation()).printToString(sources);
    }
    Refusals refusals(program);
    run_checks(program, refusals);
    outcome_.rewritten = rules::rewrite(program, includes_, macros_, expansions_, refusals);
    outcome_.status = refusals.empty() ? Outcome::Status::clean : Outcome::Status::refused;
    emit(refusals.errors(), context.getDiagnostics());
  }

 private:
  clang::CompilerInstance& compiler_;
  Outcome& outcome_;
  const clang::Preprocessor& preprocessor_;
  AttributeSpelling spelling_;
  rules::Includes includes_;
  rules::MacroUses macros_;
  rules::Expansions expansions_;
};

class TranspileAction : public clang::ASTFrontendAction {
 public:
  explicit TranspileAction(Outcome& outcome) : outcome_(outcome) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    // Warnings are for the user's compiler to give. Under -Werror they would also hide the refusals.
    compiler.getDiagnostics().setIgnoreAllWarnings(true);
    compiler.getFrontendOpts().SkipFunctionBodies = true;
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
