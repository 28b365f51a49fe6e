#include "rules/emission/splice.h"

#include <clang/Lex/Preprocessor.h>

#include <filesystem>
#include <set>
#include <system_error>

#include "analysis/program.h"
#include "rules/emission/expansions.h"
#include "rules/emission/lines.h"
#include "rules/emission/macro_shield.h"
#include "rules/emission/text.h"

namespace graphlift::rules {
namespace {

using namespace clang;

constexpr StringRef kByteOrderMark = "\xEF\xBB\xBF";

struct Replacement {
  unsigned end;
  std::string text{};
};

/// In the main file, these are warnings. Each leaves its line breaks behind.
void drop_header_pragmas(FileID file, const Preprocessor& preprocessor, std::map<unsigned, Replacement>& replacements) {
  const SourceManager& sources = preprocessor.getSourceManager();
  Lexer lexer(file, sources.getBufferOrFake(file), sources, preprocessor.getLangOpts());
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof);) {
    const bool is_directive = token.is(tok::hash);
    const unsigned begin = sources.getFileOffset(token.getLocation());
    unsigned end = begin;
    std::string words;
    do {
      if (is_directive) words += preprocessor.getSpelling(token) + ' ';
      end = sources.getFileOffset(token.getEndLoc());
      lexer.LexFromRawLexer(token);
    } while (token.isNot(tok::eof) && !token.isAtStartOfLine());
    if (words == "# pragma once " || words == "# pragma GCC system_header " ||
        words == "# pragma clang system_header ") {
      replacements[begin] = {end, std::string(sources.getBufferData(file).slice(begin, end).count('\n'), '\n')};
    }
  }
}

class Splicer {
 public:
  Splicer(const Edits& edits, const Includes& includes, const Preprocessor& preprocessor)
      : edits_(edits), includes_(includes), preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()) {
    for (const auto& [file, texts] : edits.by_file()) take_in(file);
    for (const auto& [use, texts] : edits.by_macro()) take_in(sources_.getFileID(use));
    for (bool grew = true; grew;) {
      grew = false;
      for (const Include& include : includes.all()) {
        if (headers_.contains(&include.file.getFileEntry())) grew = take_in(include.includer) || grew;
      }
    }
  }

  Rewritten result() const {
    Rewritten result{"", copies_.contains(includes_.command_line())};
    for (const Include& include : includes_.all()) {
      if (!result.holds_forced_includes || include.includer != includes_.command_line()) continue;
      if (!headers_.contains(&include.file.getFileEntry())) {
        result.text += include_by_path(include) + '\n';
      } else if (include.entered) {
        result.text += text_of_header(*include.entered) + "\n\n";
      }
    }
    result.text += text_of(sources_.getMainFileID());
    return result;
  }

 private:
  bool take_in(FileID file) {
    if (const FileEntry* entry = sources_.getFileEntryForID(file)) headers_.insert(entry);
    return copies_.insert(file).second;
  }

  std::filesystem::path real_path(StringRef name) const {
    llvm::SmallString<256> path(name);
    sources_.getFileManager().makeAbsolutePath(path);
    std::error_code ignored;
    return std::filesystem::weakly_canonical(path.str().str(), ignored);
  }

  std::filesystem::path folder_of(FileID file) const {
    return real_path(sources_.getFileEntryRefForID(file)->getDir().getName());
  }

  /// From the main file, which holds in a mirrored tree too.
  std::string quoted_path(const std::filesystem::path& file) const {
    return cat('"', file.lexically_relative(folder_of(sources_.getMainFileID())).string(), '"');
  }

  std::string include_by_path(const Include& include) const {
    return "#include " + quoted_path(real_path(include.file.getName()));
  }

  /// A quoted name is first looked for beside its file, which for a header's text is now the main one.
  bool changes_meaning(const std::string& quoted_name, FileID includer) const {
    const auto is_beside = [&](FileID file) {
      std::error_code ignored;
      return std::filesystem::is_regular_file(folder_of(file) / quoted_name, ignored);
    };
    const FileID main = sources_.getMainFileID();
    return !quoted_name.empty() && includer != main && (is_beside(includer) || is_beside(main));
  }

  /// Empty for a directive that stays as it is.
  std::string replacement(const Include& include) const {
    const SourceLocation end = sources_.getComposedLoc(include.includer, include.end);
    if (include.entered && copies_.contains(*include.entered)) {
      // Two line breaks, in case the header ends in a backslash.
      return cat('\n', text_of_header(*include.entered), '\n', line_directive(sources_, end, true));
    }
    if (!include.entered && headers_.contains(&include.file.getFileEntry()))
      return line_directive(sources_, end, false);
    if (!changes_meaning(include.quoted_name, include.includer)) return "";
    // A directive may have been continued over several lines.
    return include_by_path(include) + line_directive(sources_, end, false);
  }

  /// A system header's text would get the warnings of the main file.
  std::string text_of_header(FileID file) const {
    if (!is_library_file(file, preprocessor_)) return text_of(file);
    return cat("GRAPH_BEGIN_LIBRARY\n", text_of(file), "\n\nGRAPH_RESTORE_WARNINGS\n");
  }

  std::string text_of(FileID file) const {
    const StringRef source = sources_.getBufferData(file);
    std::map<unsigned, Replacement> replacements;
    if (const auto found = edits_.by_file().find(file); found != edits_.by_file().end()) {
      for (const auto& [place, text] : found->second) {
        replacements.try_emplace(place.first, Replacement{place.first}).first->second.text += text;
      }
      for (auto& [offset, change] : replacements)
        change.text = shielded(change.text, sources_.getComposedLoc(file, offset));
    }
    for (const auto& [use, texts] : edits_.by_macro()) {
      if (sources_.getFileID(use) != file) continue;
      const Replacement change = written_out(use, texts);
      Replacement& whole = replacements[sources_.getFileOffset(use)];
      whole = {change.end, whole.text + change.text};
    }
    for (const Include& include : includes_.all()) {
      if (include.includer != file) continue;
      if (std::string text = replacement(include); !text.empty()) {
        replacements[include.begin] = {include.end, std::move(text)};
      }
    }
    for (const Probe& probe : includes_.probes()) {
      if (probe.includer != file || !changes_meaning(probe.quoted_name, file)) continue;
      replacements[probe.begin] = {
          probe.end, quoted_path(probe.file ? real_path(probe.file->getName()) : folder_of(file) / probe.quoted_name)};
    }
    if (file != sources_.getMainFileID()) drop_header_pragmas(file, preprocessor_, replacements);

    std::string text = line_directive(sources_, sources_.getLocForStartOfFile(file), true).substr(1);
    std::size_t copied = source.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    for (const auto& [begin, change] : replacements) {
      text += cat(source.slice(copied, begin), change.text);
      copied = change.end;
    }
    return text + source.substr(copied).str();
  }

  /// The tokens that a use of a macro gives, with the insertions among them.
  Replacement written_out(SourceLocation use, const Edits::MacroInsertions& insertions) const {
    const Expansion& expansion = *edits_.expansions().around(std::get<SourceLocation>(insertions.begin()->first));
    std::string text;
    const auto insert = [&](const Token& token, bool follows) {
      const auto end = insertions.upper_bound({token.getLocation(), follows, Edits::Role::prefix});
      for (auto each = insertions.lower_bound({token.getLocation(), follows, Edits::Role::closing}); each != end;
           ++each)
        text += each->second;
    };
    for (const Token& token : expansion.tokens) {
      text += ' ';
      insert(token, false);
      text += preprocessor_.getSpelling(token);
      insert(token, true);
    }
    const MacroShield shield = shield_from_macros(text, preprocessor_, use);
    const SourceLocation end = Lexer::getLocForEndOfToken(expansion.last, 0, sources_, preprocessor_.getLangOpts());
    return {sources_.getFileOffset(end), cat('\n', shield.before, line_directive(sources_, use, false).substr(1), text,
                                             '\n', shield.after, line_directive(sources_, end, false).substr(1))};
  }

  /// An insertion gets lines of its own if a macro would act on it, or if the program can tell the column after it.
  std::string shielded(const std::string& insertion, SourceLocation at) const {
    const MacroShield shield = shield_from_macros(insertion, preprocessor_, at);
    const IdentifierTable& names = preprocessor_.getIdentifierTable();
    if (shield.before.empty() && names.find("source_location") == names.end()) return insertion;
    const std::string line = line_directive(sources_, at, false);
    // A prefix has to stay beside its name.
    const std::size_t end = StringRef(insertion).find_last_of(" (){};&") + 1;
    return cat('\n', shield.before, line.substr(1), insertion.substr(0, end), '\n', shield.after, line.substr(1),
               std::string(sources_.getPresumedColumnNumber(at) - 1, ' '), insertion.substr(end));
  }

  const Edits& edits_;
  const Includes& includes_;
  const Preprocessor& preprocessor_;
  const SourceManager& sources_;
  /// What is written into the main file: these readings of these files.
  std::set<FileID> copies_;
  std::set<const FileEntry*> headers_;
};

}  // namespace

Rewritten splice(const Edits& edits, const Includes& includes, const Preprocessor& preprocessor) {
  return Splicer(edits, includes, preprocessor).result();
}

}  // namespace graphlift::rules
