#include "launcher/quoted_includes.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

#include <utility>

namespace graphlift {

bool anchor_quoted_includes(std::string& text, const std::filesystem::path& folder) {
  if (folder.native().find_first_of("\"\n") != std::string::npos) return false;
  clang::LangOptions language;
  std::vector<std::string> implicit_includes;
  clang::LangOptions::setLangDefaults(language, clang::Language::CXX, {}, implicit_includes,
                                      clang::LangStandard::lang_cxx20);
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());

  std::string anchored;
  size_t copied = 0;
  bool complete = true;
  llvm::StringRef before_last, last;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const size_t start = lexer.getCurrentBufferOffset() - token.getLength();
    const llvm::StringRef spelling(text.data() + start, token.getLength());
    const bool names_header =
        (before_last == "#" && last == "include") || (before_last == "__has_include" && last == "(");
    if (names_header && token.is(clang::tok::string_literal) && !token.needsCleaning()) {
      const std::filesystem::path header = folder / spelling.drop_front().drop_back().str();
      if (std::error_code ignored; std::filesystem::is_regular_file(header, ignored)) {
        anchored += text.substr(copied, start - copied) + '"' + header.native() + '"';
        copied = start + spelling.size();
      }
    } else if (names_header && token.isNot(clang::tok::less)) {
      complete = false;
    }
    before_last = std::exchange(last, spelling);
  }
  text = anchored + text.substr(copied);
  return complete;
}

}  // namespace graphlift
