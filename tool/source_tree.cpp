#include "source_tree.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "files.h"
#include "misuse.h"
#include "parse.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;

using Kind = InputFile::Kind;

Kind kind_of(const fs::path& file) {
  const std::string extension = file.extension();
  if (llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"}, extension)) return Kind::source;
  const bool is_header = llvm::is_contained({".h", ".hpp", ".hh", ".hxx", ".h++"}, extension);
  return is_header && mentions_graph_function(read_file(file)) ? Kind::header : Kind::other;
}

bool is_left_out(const fs::path& folder) {
  return folder.filename().native().starts_with('.') || fs::exists(folder / "CMakeCache.txt") ||
         fs::exists(folder / kOutputMarker);
}

/// `ancestors` holds the folders being walked, which a link may lead back to.
void walk(const fs::path& folder, const fs::path& relative, std::vector<fs::path> ancestors,
          std::vector<InputFile>& found) {
  const fs::path real = fs::canonical(folder);
  if (llvm::is_contained(ancestors, real)) return;
  ancestors.push_back(real);
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  std::sort(entries.begin(), entries.end());
  for (const fs::directory_entry& entry : entries) {
    const fs::path& path = entry.path();
    if (entry.is_regular_file()) {
      found.push_back({path, relative / path.filename(), kind_of(path)});
    } else if (entry.is_directory() && !is_left_out(path)) {
      walk(path, relative / path.filename(), ancestors, found);
    }
  }
}

}  // namespace

std::vector<InputFile> find_inputs(const std::vector<fs::path>& paths) {
  std::vector<InputFile> found;
  for (const fs::path& path : paths) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) throw Misuse("cannot read " + in_quotes(path) + ": " + error.message());
    if (fs::is_directory(status)) {
      walk(path, paths.size() == 1 ? fs::path() : fs::canonical(path).filename(), {}, found);
    } else if (fs::is_regular_file(status)) {
      found.push_back({path, path.filename(), Kind::source});
    } else {
      throw Misuse(in_quotes(path) + " is neither a file nor a folder");
    }
  }
  if (std::ranges::all_of(found, [](const InputFile& file) { return file.kind == Kind::other; })) {
    throw Misuse("no C++ source in " + in_quotes(paths.front()));
  }
  return found;
}

}  // namespace graphlift
