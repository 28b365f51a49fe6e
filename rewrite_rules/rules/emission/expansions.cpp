#include "rules/emission/expansions.h"

#include <llvm/ADT/StringExtras.h>

namespace graphlift::rules {

using namespace clang;

class Expansions::Recorder : public PPCallbacks {
 public:
  explicit Recorder(Expansions& record) : record_(record) {}

  void MacroExpands(const Token& name, const MacroDefinition& /*macro*/, SourceRange /*range*/,
                    const MacroArgs* /*arguments*/) override {
    if (!name.getIdentifierInfo()->isStr("__COUNTER__") && !name.getIdentifierInfo()->isStr("_Pragma")) return;
    // An argument is expanded before it is put into its macro, and still has its place in the file.
    record_.impure_.push_back(record_.sources_.getExpansionLoc(name.getLocation()));
  }

 private:
  Expansions& record_;
};

Expansions::Expansions(Preprocessor& preprocessor) : sources_(preprocessor.getSourceManager()) {
  preprocessor.addPPCallbacks(std::make_unique<Recorder>(*this));
}

void Expansions::see(const Token& token) {
  if (!token.getLocation().isMacroID() || token.isAnnotation()) return;
  const CharSourceRange use = sources_.getExpansionRange(token.getLocation());
  Expansion& expansion = by_start_[use.getBegin()];
  expansion.tokens.push_back(token);
  expansion.last = std::max(expansion.last, use.getEnd());
}

const Expansion* Expansions::around(SourceLocation token) const {
  const auto found = by_start_.find(sources_.getExpansionLoc(token));
  if (found == by_start_.end()) return nullptr;
  const SourceLocation first = found->first, last = found->second.last;
  const StringRef text(sources_.getCharacterData(first), last.getRawEncoding() - first.getRawEncoding());
  const bool is_plain =
      sources_.getFileID(first) == sources_.getFileID(last) &&
      llvm::none_of(impure_, [&](SourceLocation at) { return !(at < first) && !(last < at); }) &&
      llvm::none_of(llvm::split(text, '\n'), [](StringRef line) { return line.ltrim().starts_with('#'); }) &&
      llvm::any_of(found->second.tokens, [&](const Token& each) { return each.getLocation() == token; });
  return is_plain ? &found->second : nullptr;
}

}  // namespace graphlift::rules
