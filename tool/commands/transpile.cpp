#include <llvm/Support/raw_ostream.h>

#include <map>

#include "driver/commands.h"
#include "driver/survey.h"
#include "support/files.h"
#include "support/misuse.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;

/// Each output's path, and the input that it is made from.
using Outputs = std::map<fs::path, fs::path>;

/// Follows links, though the last folders on the way may not exist yet.
fs::path resolve(const fs::path& path) {
  std::error_code left_to_writing;
  return fs::weakly_canonical(fs::absolute(path), left_to_writing);
}

Outputs mirror(const std::vector<InputFile>& inputs, const fs::path& folder) {
  if (folder == "-" || (fs::exists(folder) && !fs::is_directory(folder))) {
    throw Misuse(in_quotes(folder) + " is not a folder, and a tree or several files need one");
  }
  Outputs outputs;
  for (const InputFile& input : inputs) {
    if (const auto [other, is_new] = outputs.emplace(folder / input.relative, input.path); !is_new) {
      throw Misuse(in_quotes(other->second) + " and " + in_quotes(input.path) + " would both be written to " +
                   in_quotes(other->first));
    }
  }
  return outputs;
}

void refuse_to_overwrite(const FileSet& inputs, const Outputs& outputs) {
  for (const auto& [path, source] : outputs) {
    if (const fs::path* input = inputs.find(resolve(path))) {
      throw Misuse("the output " + in_quotes(path) + " would overwrite the input " + in_quotes(*input));
    }
  }
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  const fs::path inner = resolve(path), outer = (resolve(folder) / "").parent_path();
  return fs::is_directory(outer) && std::ranges::mismatch(outer, inner).in1 == outer.end();
}

/// A folder that holds an input tree, or lies in one without our mark, has the user's own files.
void refuse_to_replace_own_files(const fs::path& folder, const std::vector<fs::path>& paths, const Outputs& outputs) {
  const auto overlaps = [&](const fs::path& path) {
    return fs::is_directory(path) && (lies_in(folder, path) || lies_in(path, folder));
  };
  if (fs::exists(folder / kOutputMarker) || std::ranges::none_of(paths, overlaps)) return;
  for (const auto& [path, input] : outputs) {
    if (fs::exists(path)) {
      throw Misuse("the output would replace " + in_quotes(path) +
                   ", which lies among the sources; choose a new folder");
    }
  }
}

/// A new output folder inside an input tree is marked, or the next run would take it for input.
void mark_if_inside(const fs::path& folder, const std::vector<fs::path>& paths) {
  const bool is_inside = std::ranges::any_of(paths, [&](const fs::path& path) { return lies_in(folder, path); });
  if (!is_inside || (fs::exists(folder) && !fs::is_empty(folder))) return;
  make_directories(folder);
  write_file(folder / kOutputMarker, "");
}

}  // namespace

int transpile(const Request& request, const fs::path& output) {
  if (output.empty()) throw Misuse("the output's name is empty");
  const Survey survey(request);
  const std::vector<InputFile>& inputs = survey.inputs();
  const bool to_folder = request.paths.size() > 1 || fs::is_directory(request.paths[0]) || fs::is_directory(output) ||
                         !output.has_filename();
  const Outputs outputs = to_folder ? mirror(inputs, output) : Outputs{{output, inputs[0].path}};

  FileSet named, headers, refused;
  for (const InputFile& input : inputs) {
    named.insert(input.path);
    if (input.kind == InputFile::Kind::header) headers.insert(input.path);
  }
  refuse_to_overwrite(named, outputs);
  if (to_folder) refuse_to_replace_own_files(output, request.paths, outputs);
  const Results results = survey.run(true);
  refuse_to_overwrite(results.files_read, outputs);
  for (const Finding& finding : results.findings) {
    if (!finding.id.empty()) refused.insert(finding.place.file);
  }

  if (to_folder) mark_if_inside(output, request.paths);
  std::size_t written = 0, unchanged = 0;
  for (const auto& [path, input] : outputs) {
    const auto parsed = results.outcomes.find(input);
    Outcome outcome = parsed == results.outcomes.end() ? Outcome{Outcome::Status::clean} : parsed->second;
    if (outcome.status != Outcome::Status::clean || refused.find(input) != nullptr) continue;
    if (parsed != results.outcomes.end() && headers.find(input) != nullptr) {
      // Twins go at the end of a source, so a rewritten header could not be included beside another.
      outcome.rewritten.reset();
      llvm::errs() << input.native() << ": warning: no source here includes this header, so it is copied as it is; "
                   << "its graph functions run eagerly in a source that is not transpiled\n";
    }
    if (to_folder) make_directories(path.parent_path());
    // A copy of a read-only input must stay writable for the next run.
    const bool is_new = write_file(
        path, outcome.rewritten ? outcome.rewritten->macro_checks + outcome.rewritten->text : read_file(input),
        fs::status(input).permissions() | fs::perms::owner_write);
    ++(is_new ? written : unchanged);
  }
  survey.print_summary(results,
                       "; " + counted(written, "file") + " written, " + std::to_string(unchanged) + " unchanged");
  return results.exit_status();
}

}  // namespace graphlift
