#include "editor/presentation.h"

namespace graphlift {
namespace {

using namespace clang;

bool is_open_file(FileID file, const SourceManager& sources) {
  return file == sources.getMainFileID() || file == sources.getPreambleFileID();
}

/// The place itself, or the `#include` in the open file that leads to it.
SourceLocation in_open_file(SourceLocation at, const SourceManager& sources) {
  for (at = sources.getExpansionLoc(at); at.isValid(); at = sources.getIncludeLoc(sources.getFileID(at))) {
    if (is_open_file(sources.getFileID(at), sources)) return at;
  }
  return sources.getLocForStartOfFile(sources.getMainFileID());
}

}  // namespace

Refused as_clangd_shows(Refused error, const SourceManager& sources) {
  // clangd makes a quick fix of a note that has a fix-it, and drops the note.
  std::vector<Note> fixes;
  for (Note& note : error.notes) {
    if (note.fixes.empty()) continue;
    fixes.push_back({note.at, "write '" + note.fixes.front().CodeToInsert + "'", std::exchange(note.fixes, {})});
  }
  llvm::append_range(error.notes, fixes);

  // It moves only the compiler's own errors out of headers.
  if (!is_open_file(sources.getFileID(sources.getExpansionLoc(error.at)), sources)) {
    error.notes.insert(error.notes.begin(), {error.at, "it is refused here"});
    error.at = in_open_file(error.at, sources);
    error.text = "in included file: " + error.text;
    error.fixes.clear();
  }
  return error;
}

}  // namespace graphlift
