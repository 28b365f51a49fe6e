#include "rules/emission/macro_checks.h"

#include <llvm/Support/Path.h>

#include "rules/emission/instances.h"
#include "rules/emission/macro_shield.h"

namespace graphlift::rules {
namespace {

using namespace clang;

constexpr const char* kAdvice = "; give graphlift the build's compiler and flags, with -p or 'launch'";

/// A stretch of one file.
struct Span {
  FileID file;
  unsigned begin = 0, end = 0;

  bool overlaps(const Span& other) const { return file == other.file && begin <= other.end && other.begin <= end; }
  bool contains(const Span& other) const { return file == other.file && begin <= other.begin && other.end <= end; }
};

/// Tells which uses of macros the twins depend on.
class Dependence {
 public:
  Dependence(const Unit& unit, const MacroUses& uses)
      : preprocessor_(unit.program.preprocessor()), sources_(unit.program.sources()) {
    for (const FunctionDecl* function : unit.twins) twins.push_back(span_of(pattern_of(function)->getSourceRange()));
    for (const DeclaratorDecl* declaration : unit.program.declarations()) {
      const auto* function = dyn_cast<FunctionDecl>(declaration);
      if (function == nullptr || function->getBody() == nullptr || function->isConstexpr() ||
          function->getDeclaredReturnType()->getContainedDeducedType() != nullptr) {
        continue;
      }
      if (const Span body = span_of(function->getBody()->getSourceRange()); !is_in_twin(body))
        host_bodies_.push_back(body);
    }
    for (const SourceRange range : uses.skipped()) {
      const Span span = span_of(range);
      if (is_library_file(span.file, preprocessor_) ? text_of(span).contains(kFunctionAttribute) : has_attribute(span))
        hidden_functions_.push_back(span);
    }
  }

  Span span_of(SourceRange range) const {
    const auto [file, begin] = sources_.getDecomposedExpansionLoc(range.getBegin());
    const auto [last_file, end] = sources_.getDecomposedLoc(sources_.getExpansionRange(range.getEnd()).getEnd());
    return {file, begin, last_file == file ? end : begin};
  }
  StringRef text_of(const Span& span) const { return sources_.getBufferData(span.file).slice(span.begin, span.end); }

  /// Whether it decides a twin's own text, or which graph functions there are.
  bool is_direct(const Span& span) const { return is_in_twin(span) || overlaps(hidden_functions_, span); }

  /// Whether it may decide a type, a constant or a macro that a twin uses.
  bool is_indirect(const Span& span) const {
    if (twins.empty() || is_library_file(span.file, preprocessor_)) return false;
    bool has_code = span.begin == span.end;
    for (StringRef line : llvm::drop_begin(llvm::split(text_of(span), '\n'))) {
      line = line.trim();
      if (!line.consume_front("#")) {
        has_code = has_code || (!line.empty() && !line.starts_with("//"));
      } else if (line = line.ltrim();
                 line.starts_with("define") || line.starts_with("undef") || line.starts_with("include")) {
        return true;
      }
    }
    return has_code && llvm::none_of(host_bodies_, [&](const Span& body) { return body.contains(span); });
  }

  /// Whether it is a setting of a library, which any function that was converted from a library may depend on.
  bool is_library_switch(const Span& span, const MacroFact& fact) const {
    const auto is_in_library = [&](const Span& each) { return is_library_file(each.file, preprocessor_); };
    const auto is_reserved = [](StringRef name) { return name.starts_with('_'); };
    return is_in_library(span) && llvm::any_of(twins, is_in_library) &&
           llvm::none_of(identifiers_in(fact.condition), is_reserved);
  }

  std::vector<Span> twins;

 private:
  static bool overlaps(llvm::ArrayRef<Span> spans, const Span& span) {
    return llvm::any_of(spans, [&](const Span& each) { return each.overlaps(span); });
  }
  bool is_in_twin(const Span& span) const { return overlaps(twins, span); }

  /// In its own text, through a macro, or in a header beside it that it includes.
  bool has_attribute(const Span& span) const {
    const StringRef text = text_of(span);
    const auto is_function = [](const Token& token) {
      return token.getIdentifierInfo() != nullptr && token.getIdentifierInfo()->isStr("function");
    };
    const auto stands_for_it = [&](const std::string& name) {
      const MacroInfo* macro = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
      return macro != nullptr && llvm::any_of(macro->tokens(), is_function);
    };
    const auto includes_it = [&](StringRef line) {
      if (!line.ltrim().starts_with('#') || !line.contains("include")) return false;
      llvm::SmallString<256> path = sources_.getFileEntryRefForID(span.file)->getDir().getName();
      llvm::sys::path::append(path, line.split('"').second.split('"').first);
      const auto header = sources_.getFileManager().getBufferForFile(path);
      return header && (*header)->getBuffer().contains(kFunctionAttribute);
    };
    return text.contains(kFunctionAttribute) || llvm::any_of(identifiers_in(text), stands_for_it) ||
           llvm::any_of(llvm::split(text, '\n'), includes_it);
  }

  const Preprocessor& preprocessor_;
  const SourceManager& sources_;
  /// The bodies of the functions that only the host runs, and the skipped text that has graph functions.
  std::vector<Span> host_bodies_, hidden_functions_;
};

bool is_in_forced_include(SourceLocation at, const Preprocessor& preprocessor) {
  const SourceManager& sources = preprocessor.getSourceManager();
  FileID file = sources.getFileID(at);
  while (sources.getIncludeLoc(file).isValid()) file = sources.getFileID(sources.getIncludeLoc(file));
  return file != sources.getMainFileID();
}

std::string check_of(const MacroFact& fact, const PresumedLoc& place) {
  const std::string start = cat(place.getFilename(), ':', place.getLine(), " was transpiled with ");
  std::string text = cat("#if !(", fact.condition, ")\n#error ", quoted(start + fact.condition + kAdvice), '\n');
  if (fact.use.empty()) return text + "#endif\n";
  const std::string earlier = cat("GL_", fact.use);
  return cat(text, "#else\n#define GL_QUOTE(...) #__VA_ARGS__\n#define GL_TEXT(...) GL_QUOTE(__VA_ARGS__)\n#define ",
             earlier, ' ', fact.value, "\nstatic_assert(__builtin_strcmp(GL_TEXT(", fact.use, "), GL_TEXT(", earlier,
             ")) == 0, ", quoted(cat(start, fact.use, '=', fact.value, kAdvice)), ");\n#undef ",
             StringRef(earlier).split('(').first, "\n#undef GL_TEXT\n#undef GL_QUOTE\n#endif\n");
}

/// A flag such as `-Dfloat=double` would change the graph functions, and not their twins.
std::string check_of_plain_names(const Dependence& dependence, const Preprocessor& preprocessor) {
  std::set<std::string> tests;
  for (const Span& span : dependence.twins) {
    if (is_library_file(span.file, preprocessor)) continue;
    for (const std::string& name : identifiers_in(dependence.text_of(span))) {
      const IdentifierInfo* identifier = preprocessor.getIdentifierInfo(name);
      const bool is_plain = !identifier->hadMacroDefinition() && !identifier->isCPlusPlusOperatorKeyword() &&
                            !name.starts_with('_') && name != "defined";
      if (is_plain) tests.insert(cat("defined(", name, ')'));
    }
  }
  if (tests.empty()) return "";
  return cat("#if ", llvm::join(tests, " || "), "\n#error ",
             quoted(cat("a name in a graph function was no macro when it was transpiled", kAdvice)), "\n#endif\n");
}

}  // namespace

void add_macro_checks(const Unit& unit, const MacroUses& uses, Rewritten& result) {
  const Preprocessor& preprocessor = unit.program.preprocessor();
  const Dependence dependence(unit, uses);
  llvm::StringSet<> checked, checked_for_compiler;
  for (const MacroUse& use : uses.all()) {
    const SourceLocation end = uses.end_of(use.at);
    const Span span = dependence.span_of({use.at, end.isValid() ? end : use.at});
    const bool is_direct = dependence.is_direct(span);
    // The compiler has read a forced include before it gets to the checks.
    if ((!is_direct && !dependence.is_indirect(span) && !dependence.is_library_switch(span, use.fact)) ||
        (!result.holds_forced_includes && is_in_forced_include(use.at, preprocessor))) {
      continue;
    }
    const std::string key = use.fact.condition + use.fact.use;
    const PresumedLoc place = unit.program.sources().getPresumedLoc(use.at);
    if (checked.insert(key).second) result.macro_checks += check_of(use.fact, place);
    const auto names_compiler = [](StringRef name) { return describes_compiler(name) || name.starts_with("__has_"); };
    if (is_direct && llvm::any_of(identifiers_in(use.fact.condition), names_compiler) &&
        checked_for_compiler.insert(key).second) {
      result.compiler_checks += check_of(use.fact, place);
    }
  }
  result.macro_checks += check_of_plain_names(dependence, preprocessor);
}

}  // namespace graphlift::rules
