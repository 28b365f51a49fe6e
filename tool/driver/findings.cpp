#include "driver/findings.h"

#include <clang/Lex/Lexer.h>
#include <llvm/Support/xxhash.h>

#include "analysis/clang_versions.h"
#include "checks/refusals.h"

namespace graphlift {
namespace {

using namespace clang;

SourcePosition place_of(SourceLocation at, const SourceManager& sources) {
  const auto [file, offset] = sources.getDecomposedLoc(sources.getFileLoc(at));
  const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (!entry) return {};
  llvm::SmallString<256> path(entry->getName());
  sources.getFileManager().makeAbsolutePath(path);
  const unsigned column = sources.getColumnNumber(file, offset);
  StringRef before = sources.getBufferData(file).substr(offset - (column - 1), column - 1);
  before.consume_front("\xEF\xBB\xBF");
  const auto characters = llvm::count_if(before, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
  std::error_code ignored;
  return {std::filesystem::weakly_canonical(path.str().str(), ignored), offset, sources.getLineNumber(file, offset),
          column, static_cast<unsigned>(characters) + 1};
}

class Collector : public DiagnosticConsumer {
 public:
  Collector(std::vector<Finding>& findings, DiagnosticOptions& options)
      : findings_(findings), stream_(printed_), printer_(make_printer(stream_, options)) {
    stream_.enable_colors(options.ShowColors);
  }

  void BeginSourceFile(const LangOptions& language, const Preprocessor* preprocessor) override {
    language_ = &language;
    printer_.BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { printer_.EndSourceFile(); }

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    if (level == DiagnosticsEngine::Remark) return;
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    if (level == DiagnosticsEngine::Note && !findings_.empty()) {
      findings_.back().notes.push_back(remark_of(diagnostic));
    } else {
      Finding& finding = findings_.emplace_back(Finding{remark_of(diagnostic), {}, {}, {}});
      for (const StringRef id : refusal_ids()) {
        if (!finding.message.ends_with(" [" + id.str() + "]")) continue;
        finding.message.resize(finding.message.rfind(" ["));
        finding.id = id;
      }
    }
    printer_.HandleDiagnostic(level, diagnostic);
    findings_.back().text += std::exchange(printed_, {});
  }

 private:
  Remark remark_of(const Diagnostic& diagnostic) const {
    llvm::SmallString<256> message;
    diagnostic.FormatDiagnostic(message);
    Remark remark{{}, message.str().str(), {}};
    if (diagnostic.getLocation().isInvalid() || language_ == nullptr) return remark;
    const SourceManager& sources = diagnostic.getSourceManager();
    remark.place = place_of(diagnostic.getLocation(), sources);
    // The compiler's own fix-its are guesses.
    if (diagnostic.getID() < diag::DIAG_UPPER_LIMIT) return remark;
    for (const FixItHint& hint : diagnostic.getFixItHints()) {
      const CharSourceRange range = Lexer::makeFileCharRange(hint.RemoveRange, sources, *language_);
      if (range.isInvalid()) return {remark.place, remark.message, {}};
      remark.fix.push_back({place_of(range.getBegin(), sources), place_of(range.getEnd(), sources), hint.CodeToInsert,
                            llvm::xxh3_64bits(sources.getBufferData(sources.getFileID(range.getBegin())))});
    }
    return remark;
  }

  std::vector<Finding>& findings_;
  const LangOptions* language_ = nullptr;
  std::string printed_;
  llvm::raw_string_ostream stream_;
  TextDiagnosticPrinter printer_;
};

}  // namespace

std::unique_ptr<DiagnosticConsumer> collect_findings(std::vector<Finding>& findings, DiagnosticOptions& options) {
  return std::make_unique<Collector>(findings, options);
}

std::filesystem::path shortened(const std::filesystem::path& file) {
  const std::filesystem::path relative = file.lexically_relative(std::filesystem::current_path());
  return relative.empty() || *relative.begin() == ".." ? file : relative;
}

}  // namespace graphlift
