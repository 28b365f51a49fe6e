// The refusals as errors of `clang++ -fplugin=graphlift-clang.so`.
#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include "attributes.h"
#include "editor/host_version.h"
#include "inspection.h"

namespace graphlift {
namespace {

class Inspector : public clang::ASTConsumer {
 public:
  explicit Inspector(clang::CompilerInstance& compiler)
      : preprocessor_(compiler.getPreprocessor()), spelling_(compiler.getDiagnostics()) {
    spelling_.watch(compiler.getPreprocessor());
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    // A header that is being precompiled is checked with the sources that use it.
    if (context.getDiagnostics().hasUncompilableErrorOccurred() || context.TUKind != clang::TU_Complete) return;
    emit(inspect(Program(context, preprocessor_, whole_unit(context, spelling_.annotations()))),
         context.getDiagnostics());
  }

 private:
  const clang::Preprocessor& preprocessor_;
  AttributeSpelling spelling_;
};

class Plugin : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<Inspector>(compiler);
  }
  bool ParseArgs(const clang::CompilerInstance& /*compiler*/, const std::vector<std::string>& /*words*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

[[gnu::constructor]] void load() {
  require_own_clang();
  register_attributes();
  static const clang::FrontendPluginRegistry::Add<Plugin> kPlugin("graphlift", "Checks graph functions");
}

}  // namespace
}  // namespace graphlift
