#include "driver/source_tree.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "screen/attribute_scan.h"
#include "support/exclusions.h"
#include "support/files.h"
#include "support/misuse.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;

using Kind = InputFile::Kind;

Kind kind_of(const fs::path& file) {
  if (is_source(file)) return Kind::source;
  const bool is_header = llvm::is_contained({".h", ".hpp", ".hh", ".hxx", ".h++"}, file.extension().native());
  return is_header && may_spell_attribute(read_file(file)) ? Kind::header : Kind::other;
}

bool is_left_out(const fs::path& folder) {
  return folder.filename().native().starts_with('.') || fs::exists(folder / "CMakeCache.txt") ||
         fs::exists(folder / kOutputMarker);
}

/// `ancestors` holds the folders being walked, which a link may lead back to.
void walk(const fs::path& folder, const fs::path& relative, std::vector<fs::path> ancestors, Exclusions exclusions,
          std::vector<InputFile>& found) {
  const fs::path real = fs::canonical(folder);
  if (llvm::is_contained(ancestors, real)) return;
  ancestors.push_back(real);
  exclusions.add_ignore_file(folder);
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  std::sort(entries.begin(), entries.end());
  for (const fs::directory_entry& entry : entries) {
    const fs::path& path = entry.path();
    if (exclusions.covers(path)) continue;
    if (entry.is_regular_file()) {
      found.push_back({path, relative / path.filename(), kind_of(path)});
    } else if (entry.is_directory() && !is_left_out(path)) {
      walk(path, relative / path.filename(), ancestors, exclusions, found);
    }
  }
}

Exclusions given_patterns(const std::vector<std::string>& excluded) {
  Exclusions given;
  for (const std::string& pattern : excluded) given.add(pattern, pattern.starts_with('/') ? "/" : ".");
  return given;
}

/// With its links, so that a linked folder keeps its name.
fs::path spelt_in_full(const fs::path& path) { return (fs::absolute(path) / "").lexically_normal().parent_path(); }

/// The folder that a mirrored tree stands for.
fs::path common_folder(const std::vector<fs::path>& paths) {
  const auto folder_of = [](const fs::path& path) {
    return fs::is_directory(path) ? spelt_in_full(path) : spelt_in_full(path).parent_path();
  };
  fs::path common = folder_of(paths.front());
  for (const fs::path& path : paths) {
    const fs::path folder = folder_of(path);
    while (std::ranges::mismatch(common, folder).in1 != common.end()) common = common.parent_path();
  }
  return common;
}

}  // namespace

bool is_excluded(const fs::path& file, const std::vector<fs::path>& paths, const std::vector<std::string>& excluded) {
  Exclusions exclusions = given_patterns(excluded);
  for (const fs::path& path : paths) {
    for (const std::string& pattern : excluded) exclusions.add(pattern, path);
  }
  for (fs::path folder = spelt_in_full(file); folder.has_relative_path();) {
    folder = folder.parent_path();
    exclusions.add_ignore_file(folder);
  }
  return exclusions.covers(file);
}

bool is_source(const fs::path& file) {
  return llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"}, file.extension().native());
}

std::vector<InputFile> find_inputs(const std::vector<fs::path>& paths, const std::vector<std::string>& excluded) {
  const Exclusions given = given_patterns(excluded);
  const fs::path top = common_folder(paths);
  std::vector<InputFile> found;
  for (const fs::path& path : paths) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) throw Misuse("cannot read " + in_quotes(path) + ": " + error.message());
    if (given.covers(path)) continue;
    const fs::path relative = spelt_in_full(path).lexically_relative(top);
    if (fs::is_directory(status)) {
      Exclusions exclusions = given;
      for (const std::string& pattern : excluded) exclusions.add(pattern, path);
      walk(path, relative == "." ? fs::path() : relative, {}, exclusions, found);
    } else if (fs::is_regular_file(status)) {
      found.push_back({path, relative, Kind::source, true});
    } else {
      throw Misuse(in_quotes(path) + " is neither a file nor a folder");
    }
  }
  if (std::ranges::all_of(found, [](const InputFile& file) { return file.kind == Kind::other; })) {
    throw Misuse("no C++ source in " + in_quotes(paths.front()) + (excluded.empty() ? "" : " that is not excluded"));
  }
  return found;
}

}  // namespace graphlift
