#include "editor/live_checks.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include "attributes.h"
#include "editor/half_typed.h"
#include "editor/preamble.h"
#include "editor/presentation.h"

namespace graphlift {
namespace {

using namespace clang;

/// Stands before clangd's own consumer of diagnostics, and notes where the compiler's errors are.
class ErrorWatch : public ForwardingDiagnosticConsumer {
 public:
  ErrorWatch(std::unique_ptr<DiagnosticConsumer> owned, DiagnosticConsumer& next, std::shared_ptr<Sightings> seen)
      : ForwardingDiagnosticConsumer(next), owned_(std::move(owned)), next_(next), seen_(std::move(seen)) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    const bool is_compilers = diagnostic.getID() < diag::DIAG_UPPER_LIMIT;
    if (level >= DiagnosticsEngine::Error && is_compilers &&
        diagnostic.getDiags()->getDiagnosticIDs()->isDefaultMappingAsError(diagnostic.getID())) {
      seen_->errors.push_back(diagnostic.getLocation());
    }
    next_.HandleDiagnostic(level, diagnostic);
  }
  void BeginSourceFile(const LangOptions& language, const Preprocessor* preprocessor) override {
    next_.BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { next_.EndSourceFile(); }

 private:
  std::unique_ptr<DiagnosticConsumer> owned_;
  DiagnosticConsumer& next_;
  std::shared_ptr<Sightings> seen_;
};

std::shared_ptr<Sightings> watch_errors(DiagnosticsEngine& diagnostics) {
  auto seen = std::make_shared<Sightings>();
  DiagnosticConsumer& next = *diagnostics.getClient();
  diagnostics.setClient(new ErrorWatch(diagnostics.takeClient(), next, seen));
  return seen;
}

class PreambleWatcher : public ASTConsumer {
 public:
  explicit PreambleWatcher(CompilerInstance& compiler)
      : preprocessor_(compiler.getPreprocessor()),
        seen_(watch_errors(compiler.getDiagnostics())),
        spelling_(compiler.getDiagnostics()),
        bodies_(preprocessor_) {
    spelling_.watch(compiler.getPreprocessor());
  }

  bool shouldSkipFunctionBody(Decl* function) override { return !bodies_.contains(function); }

  void HandleTranslationUnit(ASTContext& context) override {
    seen_->annotations = spelling_.annotations();
    seen_->misspellings = spelling_.misspellings();
    store_in_preamble(context, preprocessor_, *seen_);
  }

 private:
  const Preprocessor& preprocessor_;
  std::shared_ptr<Sightings> seen_;
  AttributeSpelling spelling_;
  NeededBodies bodies_;
};

/// Notes the text that `#if` leaves out.
class SkippedText : public PPCallbacks {
 public:
  void SourceRangeSkipped(SourceRange range, SourceLocation /*endif*/) override { ranges.push_back(range); }
  std::vector<SourceRange> ranges;
};

class LiveInspector : public ASTConsumer {
 public:
  explicit LiveInspector(CompilerInstance& compiler)
      : preprocessor_(compiler.getPreprocessor()), seen_(watch_errors(compiler.getDiagnostics())) {
    refuse_feature_tests(preprocessor_);
    auto skipped = std::make_unique<SkippedText>();
    skipped_ = skipped.get();
    preprocessor_.addPPCallbacks(std::move(skipped));
  }

  void HandleTranslationUnit(ASTContext& context) override {
    DiagnosticsEngine& diagnostics = context.getDiagnostics();
    check_spelling_after_preamble();
    // A fault of ours must not cost the user the rest of the editor.
    std::vector<Refused> errors;
    if (!llvm::CrashRecoveryContext().RunSafely([&] { errors = find_refusals(context); })) {
      const SourceManager& sources = context.getSourceManager();
      diagnostics.Report(sources.getLocForStartOfFile(sources.getMainFileID()),
                         diagnostics.getCustomDiagID(DiagnosticsEngine::Warning,
                                                     "internal error: GraphLift could not check this text"));
    }
    for (Refused& error : errors) error = as_clangd_shows(std::move(error), context.getSourceManager());
    emit(errors, diagnostics);
    for (const Misspelling& each : seen_->misspellings) show_on_include(each);
  }

 private:
  std::vector<Refused> find_refusals(ASTContext& context) const {
    std::vector<const Decl*> declarations = load_from_preamble(context, *seen_);
    llvm::append_range(declarations, context.getTranslationUnitDecl()->noload_decls());
    return inspect_whole_functions(context, preprocessor_, {seen_->annotations, declarations}, seen_->errors);
  }

  /// clangd drops our errors in headers.
  void show_on_include(const Misspelling& misspelling) const {
    const Refused shown =
        as_clangd_shows({"", misspelling.at, misspelling.message, {}, {}}, preprocessor_.getSourceManager());
    if (shown.notes.empty()) return;
    DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
    diagnostics.Report(shown.at, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << shown.text;
    diagnostics.Report(misspelling.at, diagnostics.getCustomDiagID(DiagnosticsEngine::Note, "it is written here"));
  }

  void check_spelling_after_preamble() const {
    const SourceManager& sources = preprocessor_.getSourceManager();
    for (unsigned index = 1; index < sources.local_sloc_entry_size(); ++index) {
      const SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(index);
      if (!entry.isFile()) continue;
      const FileID file = sources.getFileID(SourceLocation::getFromRawEncoding(entry.getOffset()));
      if (!is_library_file(file, preprocessor_)) check_spelling(file);
    }
  }

  /// clangd needs the preprocessor's one token watcher for itself, so this reads the file's text again.
  void check_spelling(FileID file) const {
    const SourceManager& sources = preprocessor_.getSourceManager();
    Lexer lexer(file, sources.getBufferOrFake(file), sources, preprocessor_.getLangOpts());
    std::optional<AttributeSpelling> spelling(std::in_place, preprocessor_.getDiagnostics());
    Token token;
    for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
      const auto holds_token = [&](SourceRange range) { return range.fullyContains(token.getLocation()); };
      if (llvm::any_of(skipped_->ranges, holds_token)) continue;
      if (token.is(tok::raw_identifier)) preprocessor_.LookUpIdentifierInfo(token);
      // What a macro stands for is not known here, so an attribute that holds one is cut short.
      if (token.is(tok::identifier) && token.getIdentifierInfo()->hadMacroDefinition()) {
        llvm::append_range(seen_->misspellings, spelling->misspellings());
        spelling.emplace(preprocessor_.getDiagnostics());
      }
      spelling->see(token);
    }
    llvm::append_range(seen_->misspellings, spelling->misspellings());
  }

  Preprocessor& preprocessor_;
  std::shared_ptr<Sightings> seen_;
  const SkippedText* skipped_;
};

class LiveChecks : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    const FrontendOptions& options = compiler.getFrontendOpts();
    if (compiler.getLangOpts().CPlusPlus && options.CodeCompletionAt.FileName.empty()) {
      if (compiler.getPreprocessorOpts().GeneratePreamble) return std::make_unique<PreambleWatcher>(compiler);
      if (!options.SkipFunctionBodies) return std::make_unique<LiveInspector>(compiler);
    }
    return std::make_unique<ASTConsumer>();
  }
  bool ParseArgs(const CompilerInstance& /*compiler*/, const std::vector<std::string>& /*words*/) override {
    return true;
  }
  // Before the preamble is written, so that it holds what `PreambleWatcher` adds.
  ActionType getActionType() override { return AddBeforeMainAction; }
};

}  // namespace

void register_live_checks() {
  register_attributes();
  llvm::CrashRecoveryContext::Enable();
  static const FrontendPluginRegistry::Add<LiveChecks> kPlugin("graphlift", "Checks graph functions");
}

}  // namespace graphlift
