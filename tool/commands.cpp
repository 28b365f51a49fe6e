#include "commands.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

#include "files.h"
#include "installation.h"
#include "misuse.h"
#include "parse.h"
#include "source_tree.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;

/// Parses sources with the request's flags, and remembers how that went.
class Parser {
 public:
  explicit Parser(const Request& request) {
    const CompileCommand given(request.flags);
    for (const Words& flag : given.language_flags) append(flags_, flag);
    if (const std::string errors = flag_errors(flags_); !errors.empty()) throw Misuse("after '--': " + errors);
    if (!given.sources.empty()) throw Misuse(in_quotes(given.arguments[given.sources[0]]) + " belongs before '--'");
    append(flags_, given.preprocessor_flags);
    // Naming /usr/include again would put it before the C++ library, which then cannot find the C headers.
    if (const fs::path headers = own_include_directory(); headers != "/usr/include") {
      append(flags_, {"-isystem", headers});
    }
    if (!request.build.empty()) load_database(request.build);
  }

  /// Prints the diagnostics. A header is handled through the sources that include it, or else on its own.
  std::map<fs::path, Outcome> parse(const std::vector<InputFile>& inputs) {
    std::map<fs::path, Outcome> outcomes;
    for (const InputFile::Kind kind : {InputFile::Kind::source, InputFile::Kind::header}) {
      for (const InputFile& input : inputs) {
        if (input.kind != kind || (kind == InputFile::Kind::header && files_read_.find(input.path))) continue;
        ParseResult result = transpile_source(job_for(input.path));
        llvm::errs() << result.diagnostics;
        for (const std::string& file : result.files_read) files_read_.insert(file);
        if (result.outcome.status != Outcome::Status::clean) exit_status_ = kExitRefused;
        outcomes[input.path] = std::move(result.outcome);
      }
    }
    return outcomes;
  }

  const FileSet& files_read() const { return files_read_; }
  int exit_status() const { return exit_status_; }

 private:
  void load_database(const fs::path& build) {
    namespace tooling = clang::tooling;
    const fs::path file = fs::is_regular_file(build) ? build : build / "compile_commands.json";
    if (!fs::exists(file)) {
      throw Misuse(in_quotes(file) + " does not exist; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    }
    std::string error;
    auto database =
        tooling::JSONCompilationDatabase::loadFromFile(file.native(), error, tooling::JSONCommandLineSyntax::Gnu);
    if (!database) throw Misuse("cannot read " + in_quotes(file) + ": " + error);
    database_ = tooling::inferMissingCompileCommands(std::move(database));
    files_read_.insert(file);
  }

  ParseJob job_for(const fs::path& file) const {
    if (!database_) return {file, flags_};
    const std::string absolute = fs::absolute(file).lexically_normal();
    const auto commands = database_->getCompileCommands(absolute);
    if (commands.empty() || commands[0].CommandLine.empty()) return {file, flags_};
    const clang::tooling::CompileCommand& command = commands[0];
    const Words arguments(command.CommandLine.begin() + 1, std::ranges::find(command.CommandLine, "--"));
    Words flags = CompileCommand(arguments, command.Directory).flags_for_clang();
    append(flags, flags_);
    return {absolute, flags, command.Directory};
  }

  Words flags_;
  std::unique_ptr<clang::tooling::CompilationDatabase> database_;
  FileSet files_read_;
  int exit_status_ = kExitClean;
};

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

/// A new output folder inside an input tree is marked, or the next run would take it for input.
void mark_if_inside(const fs::path& folder, const std::vector<fs::path>& paths) {
  const fs::path real = resolve(folder);
  const bool is_inside = std::ranges::any_of(paths, [&](const fs::path& path) {
    const fs::path tree = fs::canonical(path);
    return fs::is_directory(tree) && std::ranges::mismatch(tree, real).in1 == tree.end();
  });
  if (!is_inside || (fs::exists(folder) && !fs::is_empty(folder))) return;
  make_directories(folder);
  write_file(folder / kOutputMarker, "");
}

}  // namespace

int check(const Request& request) {
  Parser parser(request);
  parser.parse(find_inputs(request.paths));
  return parser.exit_status();
}

int transpile(const Request& request, const fs::path& output) {
  if (output.empty()) throw Misuse("the output's name is empty");
  Parser parser(request);
  const std::vector<InputFile> inputs = find_inputs(request.paths);
  const bool to_folder = request.paths.size() > 1 || fs::is_directory(request.paths[0]) || fs::is_directory(output) ||
                         !output.has_filename();
  const Outputs outputs = to_folder ? mirror(inputs, output) : Outputs{{output, inputs[0].path}};

  FileSet named;
  for (const InputFile& input : inputs) named.insert(input.path);
  refuse_to_overwrite(named, outputs);
  const std::map<fs::path, Outcome> outcomes = parser.parse(inputs);
  refuse_to_overwrite(parser.files_read(), outputs);

  if (to_folder) mark_if_inside(output, request.paths);
  for (const auto& [path, input] : outputs) {
    const auto parsed = outcomes.find(input);
    const Outcome outcome = parsed == outcomes.end() ? Outcome{Outcome::Status::clean, {}} : parsed->second;
    if (outcome.status != Outcome::Status::clean) continue;
    if (to_folder) make_directories(path.parent_path());
    // A copy of a read-only input must stay writable for the next run.
    write_file(path, outcome.rewritten ? *outcome.rewritten : read_file(input),
               fs::status(input).permissions() | fs::perms::owner_write);
  }
  return parser.exit_status();
}

}  // namespace graphlift
