#include "rules/edits.h"

#include <llvm/Support/Regex.h>

#include <filesystem>
#include <system_error>

#include "rules/lines.h"
#include "rules/text.h"

namespace graphlift::rules {
namespace {

using namespace clang;

constexpr StringRef kByteOrderMark = "\xEF\xBB\xBF";

struct Replacement {
  unsigned end;
  std::string text{};
};

/// In the main file, `#pragma once` is a warning.
void drop_pragma_once(StringRef source, std::map<unsigned, Replacement>& replacements) {
  static const llvm::Regex kPragma("^(\xEF\xBB\xBF)?[ \t]*(#[ \t]*pragma[ \t]+once)", llvm::Regex::Newline);
  llvm::SmallVector<StringRef> groups;
  if (!kPragma.match(source, &groups)) return;
  const auto begin = static_cast<unsigned>(groups[2].data() - source.data());
  replacements[begin] = {begin + static_cast<unsigned>(groups[2].size()), ""};
}

std::filesystem::path real_path(const SourceManager& sources, StringRef name) {
  llvm::SmallString<256> path(name);
  sources.getFileManager().makeAbsolutePath(path);
  std::error_code ignored;
  return std::filesystem::weakly_canonical(path.str().str(), ignored);
}

}  // namespace

bool Edits::insert(SourceLocation at, const std::string& text, Role role) {
  if (at.isInvalid() || at.isMacroID()) return false;
  const auto [file, offset] = sources_.getDecomposedLoc(at);
  for (FileID outer = file; outer != sources_.getMainFileID();) {
    const auto include = llvm::find_if(includes_.all(), [&](const Include& each) { return each.entered == outer; });
    if (include == includes_.all().end()) return false;
    outer = include->includer;
  }
  return insertions_[file].try_emplace({offset, role}, text).first->second == text;
}

bool Edits::wrap(SourceRange range, const std::string& before, const std::string& after) {
  return range.getEnd().isFileID() && insert(range.getBegin(), before, Role::opening) &&
         insert(Lexer::getLocForEndOfToken(range.getEnd(), 0, sources_, language_), after, Role::closing);
}

Edits::Inlined Edits::files_to_inline() const {
  Inlined inlined;
  const auto add = [&](FileID file) {
    if (const FileEntry* entry = sources_.getFileEntryForID(file)) inlined.headers.insert(entry);
    return inlined.copies.insert(file).second;
  };
  for (const auto& [file, texts] : insertions_) add(file);
  for (bool grew = true; grew;) {
    grew = false;
    for (const Include& include : includes_.all()) {
      if (inlined.headers.contains(&include.file.getFileEntry())) grew = add(include.includer) || grew;
    }
  }
  return inlined;
}

std::string Edits::replacement(const Include& include, const Inlined& inlined) const {
  const SourceLocation end = sources_.getComposedLoc(include.includer, include.end);
  if (include.entered && inlined.copies.contains(*include.entered)) {
    // Two line breaks, in case the header ends in a backslash.
    return cat('\n', text_of(*include.entered, inlined), '\n', line_directive(sources_, end, true));
  }
  if (!include.entered && inlined.headers.contains(&include.file.getFileEntry())) {
    return line_directive(sources_, end, false);
  }
  if (include.includer == sources_.getMainFileID() || !include.is_beside_includer) return "";
  const StringRef main = sources_.getFileEntryRefForID(sources_.getMainFileID())->getDir().getName();
  const auto relative = real_path(sources_, include.file.getName()).lexically_relative(real_path(sources_, main));
  return cat("#include \"", relative.string(), '"');
}

std::string Edits::text_of(FileID file, const Inlined& inlined) const {
  const StringRef source = sources_.getBufferData(file);
  std::map<unsigned, Replacement> replacements;
  if (const auto found = insertions_.find(file); found != insertions_.end()) {
    for (const auto& [place, text] : found->second) {
      replacements.try_emplace(place.first, Replacement{place.first}).first->second.text += text;
    }
  }
  for (const Include& include : includes_.all()) {
    if (include.includer != file) continue;
    if (std::string text = replacement(include, inlined); !text.empty()) {
      replacements[include.begin] = {include.end, std::move(text)};
    }
  }
  if (file != sources_.getMainFileID()) drop_pragma_once(source, replacements);

  std::string text = line_directive(sources_, sources_.getLocForStartOfFile(file), true).substr(1);
  std::size_t copied = source.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (const auto& [begin, change] : replacements) {
    text += cat(source.slice(copied, begin), change.text);
    copied = change.end;
  }
  return text + source.substr(copied).str();
}

std::string Edits::apply() const { return text_of(sources_.getMainFileID(), files_to_inline()); }

}  // namespace graphlift::rules
