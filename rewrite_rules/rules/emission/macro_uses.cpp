#include "rules/emission/macro_uses.h"

#include "analysis/program.h"
#include "rules/emission/macro_shield.h"
#include "rules/emission/text.h"

namespace graphlift::rules {

using namespace clang;

bool describes_compiler(StringRef name) {
  for (const StringRef prefix : {"__clang", "__llvm", "__GNUC_", "__GNUG_", "__cpp_"}) {
    if (name.starts_with(prefix)) return true;
  }
  return name == "__VERSION__" || name == "__cplusplus" || name == "_OPENMP";
}

class MacroUses::Recorder : public PPCallbacks {
 public:
  Recorder(MacroUses& record, Preprocessor& preprocessor)
      : record_(record), preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()) {}

  void If(SourceLocation at, SourceRange /*range*/, ConditionValueKind value) override {
    decide(at, rest_of_line(at), value == CVK_True);
  }
  void Elif(SourceLocation at, SourceRange /*range*/, ConditionValueKind value, SourceLocation first) override {
    if (value != CVK_NotEvaluated) decide(first, rest_of_line(at), value == CVK_True);
  }
  void Ifdef(SourceLocation at, const Token& name, const MacroDefinition& macro) override { test(at, name, macro); }
  void Ifndef(SourceLocation at, const Token& name, const MacroDefinition& macro) override { test(at, name, macro); }
  using PPCallbacks::Elifdef, PPCallbacks::Elifndef;
  void Elifdef(SourceLocation at, const Token& name, const MacroDefinition& macro) override { test(at, name, macro); }
  void Elifndef(SourceLocation at, const Token& name, const MacroDefinition& macro) override { test(at, name, macro); }
  void Endif(SourceLocation at, SourceLocation first) override { record_.ends_[first] = at; }
  void SourceRangeSkipped(SourceRange range, SourceLocation /*endif*/) override { record_.skipped_.push_back(range); }

  void MacroDefined(const Token& name, const MacroDirective* /*directive*/) override { change(name); }
  void MacroUndefined(const Token& name, const MacroDefinition& /*macro*/, const MacroDirective* /*undo*/) override {
    change(name);
  }

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange /*range*/,
                    const MacroArgs* /*arguments*/) override {
    const MacroInfo* definition = macro.getMacroInfo();
    if (preprocessor_.isParsingIfOrElifDirective() || definition == nullptr || definition->isBuiltinMacro()) return;
    const SourceLocation at = sources_.getExpansionLoc(name.getLocation());
    const IdentifierInfo* identifier = name.getIdentifierInfo();
    if (!changed_.contains(identifier)) {
      if (MacroFact fact = fact_of(identifier); !fact.use.empty()) record_.uses_.push_back({at, std::move(fact)});
    } else if (!is_library_file(sources_.getFileID(at), preprocessor_)) {
      for (const auto& [tested, fact] : switches_[sources_.getFileID(definition->getDefinitionLoc())]) {
        if (!changed_.contains(tested)) record_.uses_.push_back({at, fact});
      }
    }
  }

 private:
  void change(const Token& name) {
    if (sources_.getFileID(name.getLocation()) != preprocessor_.getPredefinesFileID())
      changed_.insert(name.getIdentifierInfo());
  }

  std::string rest_of_line(SourceLocation keyword) const {
    const auto [file, offset] = sources_.getDecomposedLoc(keyword);
    const StringRef text = sources_.getBufferData(file);
    Lexer lexer(sources_.getLocForStartOfFile(file), preprocessor_.getLangOpts(), text.begin(), text.begin() + offset,
                text.end());
    Token token;
    lexer.LexFromRawLexer(token);
    std::string words;
    for (lexer.LexFromRawLexer(token); token.isNot(tok::eof) && !token.isAtStartOfLine(); lexer.LexFromRawLexer(token))
      words += (token.hasLeadingSpace() && !words.empty() ? " " : "") + preprocessor_.getSpelling(token);
    return words;
  }

  std::string value_of(const MacroInfo& macro) const {
    std::string value;
    for (const Token& token : macro.tokens())
      value += (token.hasLeadingSpace() && !value.empty() ? " " : "") + preprocessor_.getSpelling(token);
    return value;
  }

  MacroFact fact_of(const IdentifierInfo* name) const {
    const MacroInfo* macro = preprocessor_.getMacroInfo(name);
    MacroFact fact{cat(macro != nullptr ? "" : "!", "defined(", name->getName(), ')')};
    if (macro == nullptr || macro->isBuiltinMacro() || macro->isVariadic() ||
        (!sources_.isWrittenInCommandLineFile(macro->getDefinitionLoc()) && !describes_compiler(name->getName()))) {
      return fact;
    }
    std::vector<std::string> parameters;
    for (const IdentifierInfo* parameter : macro->params()) parameters.push_back(parameter->getName().str());
    fact.use = cat(name->getName(), macro->isFunctionLike() ? cat('(', commas(parameters), ')') : "");
    fact.value = value_of(*macro);
    return fact;
  }

  /// The names in the text, and in the definitions of those.
  void add_names(StringRef text, llvm::SetVector<const IdentifierInfo*>& names) const {
    for (const std::string& each : identifiers_in(text)) {
      const IdentifierInfo* name = preprocessor_.getIdentifierInfo(each);
      if (each == "defined" || name->getTokenID() != tok::identifier || !names.insert(name)) continue;
      if (const MacroInfo* macro = preprocessor_.getMacroInfo(name)) add_names(value_of(*macro), names);
    }
  }

  void test(SourceLocation at, const Token& name, const MacroDefinition& macro) {
    const IdentifierInfo* tested = name.getIdentifierInfo();
    if (changed_.contains(tested)) return;
    record_.uses_.push_back({at, {cat(macro ? "" : "!", "defined(", tested->getName(), ')')}});
    note_switch(at, tested);
  }

  /// A condition on outside macros alone can be tested again as it is. For another, each of those must stay as it is.
  void decide(SourceLocation at, const std::string& condition, bool holds) {
    llvm::SetVector<const IdentifierInfo*> names;
    add_names(condition, names);
    const auto is_local = [&](const IdentifierInfo* name) {
      return changed_.contains(name) ||
             llvm::is_contained({"__LINE__", "__COUNTER__", "__INCLUDE_LEVEL__", "__has_include_next"},
                                name->getName());
    };
    const bool can_be_repeated = llvm::none_of(names, is_local) && condition.find('"') == std::string::npos;
    if (can_be_repeated && !names.empty())
      record_.uses_.push_back({at, {holds ? condition : cat("!(", condition, ')')}});
    for (const IdentifierInfo* name : names) {
      if (is_local(name)) continue;
      if (!can_be_repeated) record_.uses_.push_back({at, fact_of(name)});
      note_switch(at, name);
    }
  }

  /// A library's macros depend on the switches that their header tests, as `assert` does on `NDEBUG`.
  void note_switch(SourceLocation at, const IdentifierInfo* name) {
    const FileID file = sources_.getFileID(at);
    if (!name->getName().starts_with('_') && is_library_file(file, preprocessor_))
      switches_[file].insert({name, fact_of(name)});
  }

  MacroUses& record_;
  Preprocessor& preprocessor_;
  const SourceManager& sources_;
  /// The macros that a file has defined or undefined so far.
  llvm::DenseSet<const IdentifierInfo*> changed_;
  std::map<FileID, llvm::MapVector<const IdentifierInfo*, MacroFact>> switches_;
};

MacroUses::MacroUses(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Recorder>(*this, preprocessor));
}

}  // namespace graphlift::rules
