// The refusals as checks of `clang-tidy --load=graphlift-tidy.so`. Each id is a check of that name.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang/ASTMatchers/ASTMatchFinder.h>

#include "analysis/clang_versions.h"
#include "attributes.h"
#include "editor/host_version.h"
#include "inspection.h"

namespace graphlift {
namespace {

using namespace clang;

/// One analysis of a translation unit, which its checks share.
class SharedInspection {
 public:
  void start(Preprocessor& preprocessor) {
    if (spelling_) return;
    preprocessor_ = &preprocessor;
    spelling_.emplace(preprocessor.getDiagnostics()).watch(preprocessor);
  }

  const std::vector<Refused>& errors(ASTContext& context) {
    if (errors_) return *errors_;
    if (context.getDiagnostics().hasUncompilableErrorOccurred()) return errors_.emplace();
    return errors_.emplace(inspect(Program(context, *preprocessor_, whole_unit(context, spelling_->annotations()))));
  }

 private:
  const Preprocessor* preprocessor_ = nullptr;
  std::optional<AttributeSpelling> spelling_;
  std::optional<std::vector<Refused>> errors_;
};

class RefusalCheck : public tidy::ClangTidyCheck {
 public:
  RefusalCheck(StringRef id, tidy::ClangTidyContext* context, std::shared_ptr<SharedInspection> inspection)
      : ClangTidyCheck(id, context), id_(id), inspection_(std::move(inspection)) {}

  bool isLanguageVersionSupported(const LangOptions& language) const override { return language.CPlusPlus; }
  void registerPPCallbacks(const SourceManager& /*sources*/, Preprocessor* preprocessor,
                           Preprocessor* /*expander*/) override {
    inspection_->start(*preprocessor);
  }
  void registerMatchers(ast_matchers::MatchFinder* finder) override {
    finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }

  void check(const ast_matchers::MatchFinder::MatchResult& match) override {
    for (const Refused& error : inspection_->errors(*match.Context)) {
      if (error.id != id_) continue;
      diag(error.at, "%0", DiagnosticIDs::Error) << error.text << ArrayRef(error.fixes);
      for (const Note& note : error.notes)
        diag(note.at, "%0", DiagnosticIDs::Note) << note.text << ArrayRef(note.fixes);
    }
  }

 private:
  std::string id_;
  std::shared_ptr<SharedInspection> inspection_;
};

class TidyModule : public tidy::ClangTidyModule {
  void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
    // The checks of one translation unit are made together, and die before the next one's are.
    const auto current = std::make_shared<std::weak_ptr<SharedInspection>>();
    for (const StringRef id : refusal_ids()) {
      factories.registerCheckFactory(id, [current](StringRef name, tidy::ClangTidyContext* context) {
        std::shared_ptr<SharedInspection> inspection = current->lock();
        if (!inspection) *current = inspection = std::make_shared<SharedInspection>();
        return std::make_unique<RefusalCheck>(name, context, inspection);
      });
    }
  }
};

[[gnu::constructor]] void load() {
  require_own_clang();
  register_attributes();
  static const tidy::ClangTidyModuleRegistry::Add<TidyModule> kModule("graphlift", "Checks graph functions");
}

}  // namespace
}  // namespace graphlift
