#include "rules/emission/includes.h"

#include <clang/Lex/PPCallbacks.h>

#include <memory>

#include "analysis/program.h"
#include "rules/emission/text.h"

namespace graphlift::rules {

using namespace clang;

namespace {

bool is_library_setting(StringRef macro) {
  if (macro == "_FILE_OFFSET_BITS" || macro == "_TIME_BITS") return true;
  if (macro.starts_with("_GLIBCXX_") || macro.starts_with("_LIBCPP_") || macro.starts_with("__STDC_")) return true;
  return macro.starts_with('_') && macro.ends_with("_SOURCE");
}

}  // namespace

class Includes::Recorder : public PPCallbacks {
 public:
  explicit Recorder(Includes& record)
      : record_(record), preprocessor_(record.preprocessor_), sources_(preprocessor_.getSourceManager()) {}

  void InclusionDirective(SourceLocation hash, const Token& keyword, StringRef name, bool is_angled,
                          CharSourceRange name_range, OptionalFileEntryRef file, StringRef /*search_path*/,
                          StringRef /*relative_path*/, const Module* /*module*/, bool /*imported*/,
                          SrcMgr::CharacteristicKind /*kind*/) override {
    awaits_entry_ = file && keyword.getIdentifierInfo()->getPPKeywordID() != tok::pp___include_macros;
    if (!file || !awaits_entry_) return;
    SourceLocation end = name_range.getEnd();
    if (end.isMacroID()) {
      end = Lexer::getLocForEndOfToken(sources_.getExpansionRange(end).getEnd(), 0, sources_,
                                       preprocessor_.getLangOpts());
    }
    const auto [includer, begin] = sources_.getDecomposedLoc(hash);
    record_.includes_.push_back(
        {includer, begin, sources_.getFileOffset(end), *file, is_angled ? "" : name.str(), std::nullopt});
  }

  void HasInclude(SourceLocation at, StringRef name, bool is_angled, OptionalFileEntryRef file,
                  SrcMgr::CharacteristicKind /*kind*/) override {
    if (is_angled) return;
    // Where a macro holds the whole test, as one for portability does, the name is its argument.
    const SourceLocation written = sources_.getFileLoc(at);
    const auto [includer, begin] = sources_.getDecomposedLoc(written);
    const unsigned length = Lexer::MeasureTokenLength(written, sources_, preprocessor_.getLangOpts());
    if (*sources_.getCharacterData(written) == '"')
      record_.probes_.push_back({includer, begin, begin + length, name.str(), file});
  }

  void FileChanged(SourceLocation at, FileChangeReason reason, SrcMgr::CharacteristicKind /*kind*/,
                   FileID /*previous*/) override {
    if (reason != EnterFile || !std::exchange(awaits_entry_, false)) return;
    const FileID file = sources_.getFileID(at);
    if (sources_.getFileEntryRefForID(file) == record_.includes_.back().file) record_.includes_.back().entered = file;
    has_read_library_ = has_read_library_ || is_library_file(file, preprocessor_);
  }

  void MacroDefined(const Token& name, const MacroDirective* directive) override {
    const StringRef macro = name.getIdentifierInfo()->getName();
    if (has_read_library_ || !is_library_setting(macro) || directive->getMacroInfo()->isFunctionLike()) return;
    if (sources_.getFileID(name.getLocation()) == record_.command_line()) return;
    std::string value;
    for (const Token& token : directive->getMacroInfo()->tokens()) {
      value += (value.empty() || token.hasLeadingSpace() ? " " : "") + preprocessor_.getSpelling(token);
    }
    record_.library_settings_ += cat("#undef ", macro, "\n#define ", macro, value, '\n');
  }

 private:
  Includes& record_;
  const Preprocessor& preprocessor_;
  const SourceManager& sources_;
  bool awaits_entry_ = false, has_read_library_ = false;
};

Includes::Includes(Preprocessor& preprocessor) : preprocessor_(preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Recorder>(*this));
}

}  // namespace graphlift::rules
