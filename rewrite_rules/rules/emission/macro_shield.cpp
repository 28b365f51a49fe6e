#include "rules/emission/macro_shield.h"

#include "rules/emission/text.h"

namespace graphlift::rules {

using namespace clang;

std::vector<std::string> identifiers_in(StringRef text) {
  const std::string terminated = text.str();
  LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = true;
  Lexer lexer({}, language, terminated.data(), terminated.data(), terminated.data() + terminated.size());
  std::vector<std::string> names;
  llvm::StringSet<> seen;
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.is(tok::raw_identifier) && seen.insert(token.getRawIdentifier()).second)
      names.push_back(token.getRawIdentifier().str());
  }
  return names;
}

MacroShield shield_from_macros(StringRef text, const Preprocessor& preprocessor, SourceLocation at) {
  MacroShield shield;
  for (const std::string& name : identifiers_in(text)) {
    const MacroDirective* history = preprocessor.getLocalMacroDirectiveHistory(preprocessor.getIdentifierInfo(name));
    if (history == nullptr || StringRef(name).starts_with("GRAPH_")) continue;
    const MacroInfo* macro = at.isValid()
                                 ? history->findDirectiveAtLoc(at, preprocessor.getSourceManager()).getMacroInfo()
                             : history->isDefined() ? history->getMacroInfo()
                                                    : nullptr;
    if (macro == nullptr || macro->isBuiltinMacro()) continue;
    shield.before += cat("#pragma push_macro(\"", name, "\")\n#undef ", name, '\n');
    shield.after += cat("#pragma pop_macro(\"", name, "\")\n");
  }
  return shield;
}

}  // namespace graphlift::rules
