#include "rules/includes.h"

#include <clang/Lex/PPCallbacks.h>

#include <memory>

namespace graphlift::rules {
namespace {

using namespace clang;

class Recorder : public PPCallbacks {
 public:
  Recorder(const Preprocessor& preprocessor, std::vector<Include>& includes)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), includes_(includes) {}

  void InclusionDirective(SourceLocation hash, const Token& /*keyword*/, StringRef /*name*/, bool is_angled,
                          CharSourceRange name_range, OptionalFileEntryRef file, StringRef search_path,
                          StringRef /*relative_path*/, const Module* /*module*/, bool /*imported*/,
                          SrcMgr::CharacteristicKind /*kind*/) override {
    awaits_entry_ = file && !sources_.isInSystemHeader(hash);
    if (!file || !awaits_entry_) return;
    SourceLocation end = name_range.getEnd();
    if (end.isMacroID()) {
      end = Lexer::getLocForEndOfToken(sources_.getExpansionRange(end).getEnd(), 0, sources_,
                                       preprocessor_.getLangOpts());
    }
    const auto [includer, begin] = sources_.getDecomposedLoc(hash);
    const OptionalFileEntryRef from = sources_.getFileEntryRefForID(includer);
    const bool is_beside = !is_angled && from && from->getDir().getName() == search_path;
    includes_.push_back({includer, begin, sources_.getFileOffset(end), *file, is_beside, std::nullopt});
  }

  void FileChanged(SourceLocation at, FileChangeReason reason, SrcMgr::CharacteristicKind /*kind*/,
                   FileID /*previous*/) override {
    if (reason != EnterFile || !std::exchange(awaits_entry_, false)) return;
    const FileID file = sources_.getFileID(at);
    if (sources_.getFileEntryRefForID(file) == includes_.back().file) includes_.back().entered = file;
  }

 private:
  const Preprocessor& preprocessor_;
  const SourceManager& sources_;
  std::vector<Include>& includes_;
  bool awaits_entry_ = false;
};

}  // namespace

Includes::Includes(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Recorder>(preprocessor, includes_));
}

}  // namespace graphlift::rules
