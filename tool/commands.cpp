#include "commands.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <map>
#include <optional>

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

  /// Prints the file's diagnostics.
  Outcome parse(const fs::path& file) {
    ParseResult result = transpile_source(job_for(file));
    llvm::errs() << result.diagnostics;
    append(files_read_, result.files_read);
    if (result.outcome.status != Outcome::Status::clean) exit_status_ = kExitRefused;
    return std::move(result.outcome);
  }

  const Words& files_read() const { return files_read_; }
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
    files_read_.push_back(file);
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
  Words files_read_;
  int exit_status_ = kExitClean;
};

struct Output {
  fs::path input;
  /// Absent when the input is copied as it is.
  std::optional<std::string> text;
};
using Outputs = std::map<fs::path, Output>;

/// Compares files, not names, so that links and other spellings are caught.
void refuse_to_overwrite(const Words& inputs, const Outputs& outputs) {
  std::map<llvm::sys::fs::UniqueID, std::string> identities;
  llvm::sys::fs::UniqueID identity;
  for (const std::string& input : inputs) {
    if (!llvm::sys::fs::getUniqueID(input, identity)) identities.emplace(identity, input);
  }
  for (const auto& [path, output] : outputs) {
    // Folders on the way may not exist yet, as in `new/../a.cpp`.
    std::error_code ignored;
    const fs::path real = fs::weakly_canonical(fs::absolute(path), ignored);
    if (!llvm::sys::fs::getUniqueID(real.native(), identity) && identities.contains(identity)) {
      throw Misuse("the output " + in_quotes(path) + " would overwrite the input " + in_quotes(identities[identity]));
    }
  }
}

/// Whether `output` lies in one of the input trees.
bool is_inside_inputs(const fs::path& output, const std::vector<fs::path>& paths) {
  const fs::path real = fs::weakly_canonical(fs::absolute(output));
  return std::ranges::any_of(paths, [&](const fs::path& path) {
    const fs::path tree = fs::canonical(path);
    return fs::is_directory(tree) && std::ranges::mismatch(tree, real).in1 == tree.end();
  });
}

}  // namespace

int check(const Request& request) {
  Parser parser(request);
  for (const InputFile& input : find_inputs(request.paths)) {
    if (input.is_source) parser.parse(input.path);
  }
  return parser.exit_status();
}

int transpile(const Request& request, const fs::path& output) {
  if (output.empty()) throw Misuse("the output's name is empty");
  Parser parser(request);
  const std::vector<InputFile> inputs = find_inputs(request.paths);
  const bool to_folder = request.paths.size() > 1 || fs::is_directory(request.paths[0]) || fs::is_directory(output) ||
                         !output.has_filename();
  if (to_folder && (output == "-" || (fs::exists(output) && !fs::is_directory(output)))) {
    throw Misuse(in_quotes(output) + " is not a folder, and a tree or several files need one");
  }

  Outputs outputs;
  Words protected_files;
  for (const InputFile& input : inputs) {
    const fs::path path = to_folder ? output / input.relative : output;
    if (const auto [other, is_new] = outputs.emplace(path, Output{input.path, {}}); !is_new) {
      throw Misuse(in_quotes(other->second.input) + " and " + in_quotes(input.path) + " would both be written to " +
                   in_quotes(path));
    }
    protected_files.push_back(input.path);
  }
  refuse_to_overwrite(protected_files, outputs);

  for (const InputFile& input : inputs) {
    if (!input.is_source) continue;
    const fs::path path = to_folder ? output / input.relative : output;
    Outcome outcome = parser.parse(input.path);
    outputs[path].text = std::move(outcome.rewritten);
    if (outcome.status != Outcome::Status::clean) outputs.erase(path);
  }
  refuse_to_overwrite(parser.files_read(), outputs);

  if (to_folder && !outputs.empty() && is_inside_inputs(output, request.paths) &&
      (!fs::exists(output) || fs::is_empty(output))) {
    make_directories(output);
    write_file(output / kOutputMarker, "");
  }
  for (const auto& [path, file] : outputs) {
    if (to_folder) make_directories(path.parent_path());
    // A copy of a read-only input must stay writable for the next run.
    write_file(path, file.text ? *file.text : read_file(file.input),
               fs::status(file.input).permissions() | fs::perms::owner_write);
  }
  return parser.exit_status();
}

}  // namespace graphlift
