#include "compile_database.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/Regex.h>

#include "misuse.h"
#include "source_tree.h"
#include "user_compiler.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;
namespace tooling = clang::tooling;

/// Only what is named like GCC or Clang is run, to ask it for its headers and macros.
bool is_known_compiler(const fs::path& program) {
  static const llvm::Regex kName(R"(^(.*-)?(c\+\+|g\+\+|clang\+\+|cc|gcc|clang)(-[0-9.]+)?$)");
  return kName.match(program.filename().native());
}

}  // namespace

CompileDatabase::CompileDatabase(const fs::path& build)
    : path_(fs::is_regular_file(build) ? build : build / "compile_commands.json") {
  if (!fs::exists(path_)) {
    throw Misuse(in_quotes(path_) + " does not exist; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  std::string error;
  auto listed =
      tooling::JSONCompilationDatabase::loadFromFile(path_.native(), error, tooling::JSONCommandLineSyntax::Gnu);
  if (!listed) throw Misuse("cannot read " + in_quotes(path_) + ": " + error);
  commands_ = tooling::inferMissingCompileCommands(std::move(listed));
  for (const std::string& file : commands_->getAllFiles()) listed_.insert(file);
}

CompileDatabase::~CompileDatabase() = default;

std::vector<fs::path> CompileDatabase::sources() const {
  std::vector<fs::path> sources;
  for (const fs::path file : commands_->getAllFiles()) {
    if (is_source(file) && lists(file) && !file.filename().native().starts_with("cmake_pch")) sources.push_back(file);
  }
  std::ranges::sort(sources);
  return sources;
}

std::vector<ParseJob> CompileDatabase::jobs_for(const fs::path& file) const {
  const fs::path* listed = listed_.find(file);
  const std::string name = listed != nullptr ? *listed : fs::absolute(file).lexically_normal();
  std::vector<ParseJob> jobs;
  for (const tooling::CompileCommand& entry : commands_->getCompileCommands(name)) {
    if (entry.CommandLine.empty()) continue;
    const std::string& compiler = entry.CommandLine.front();
    const Words arguments(entry.CommandLine.begin() + 1,
                          std::find(entry.CommandLine.begin() + 1, entry.CommandLine.end(), "--"));
    const CompileCommand command(arguments, entry.Directory);
    ParseJob job = is_known_compiler(compiler) ? job_as_compiled(compiler, command, name, entry.Directory)
                                               : ParseJob{name, command.flags_for_clang(), entry.Directory};
    // Paths from the build's folder would mean nothing where the user is.
    job.flags.emplace_back("-fdiagnostics-absolute-paths");
    if (llvm::none_of(jobs, [&](const ParseJob& other) { return other.flags == job.flags; })) jobs.push_back(job);
  }
  return jobs;
}

}  // namespace graphlift
