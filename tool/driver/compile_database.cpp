#include "driver/compile_database.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/Regex.h>

#include <map>

#include "driver/source_tree.h"
#include "driver/user_compiler.h"
#include "support/misuse.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;
namespace tooling = clang::tooling;

/// Only what is named like GCC or Clang is run, to ask it for its headers and macros.
bool is_known_compiler(const fs::path& program) {
  static const llvm::Regex kName(R"(^(.*-)?(c\+\+|g\+\+|clang\+\+|cc|gcc|clang)(-[0-9.]+)?$)");
  return kName.match(program.filename().native());
}

bool is_cxx(const tooling::CompileCommand& entry) {
  const Words& words = entry.CommandLine;
  const bool says_so = llvm::is_contained(words, "-xc++") || !std::ranges::search(words, Words{"-x", "c++"}).empty();
  const bool is_c_for_cxx =
      entry.Filename.ends_with(".c") && fs::path(words[0]).filename().native().find("++") != std::string::npos;
  return says_so || is_c_for_cxx || is_source(entry.Filename);
}

/// A database's entries, with absolute paths and without GraphLift's launcher.
class Entries : public tooling::CompilationDatabase {
 public:
  Entries(std::vector<tooling::CompileCommand> entries, const fs::path& folder) {
    for (tooling::CompileCommand& entry : entries) {
      Words& words = entry.CommandLine;
      if (!words.empty() && fs::path(words[0]).filename().native().starts_with("graphlift")) {
        words.erase(words.begin(), std::find(words.rbegin(), words.rend(), "--").base());
      }
      if (words.empty()) continue;
      entry.Directory = fs::absolute(folder / entry.Directory);
      entry.Filename = (fs::path(entry.Directory) / entry.Filename).lexically_normal();
      by_file_[entry.Filename].push_back(entry);
    }
  }

  std::vector<tooling::CompileCommand> getCompileCommands(llvm::StringRef file) const override {
    const auto found = by_file_.find(file.str());
    return found != by_file_.end() ? found->second : std::vector<tooling::CompileCommand>();
  }
  std::vector<std::string> getAllFiles() const override {
    const auto files = llvm::make_first_range(by_file_);
    return {files.begin(), files.end()};
  }

 private:
  std::map<std::string, std::vector<tooling::CompileCommand>> by_file_;
};

/// CMake 3.28 writes a source's module map only during the build.
bool names_missing_module_map(llvm::StringRef word, const fs::path& directory) {
  return word.ends_with(".modmap") && (word.consume_front("@") || word.consume_front("-fmodule-mapper=")) &&
         !fs::exists(directory / word.str());
}

ParseJob job_of(const tooling::CompileCommand& entry, const std::string& file) {
  Words words = entry.CommandLine;
  std::erase_if(words, [&](const std::string& word) {
    return names_missing_module_map(word, entry.Directory) || word.starts_with("-fdeps-");
  });
  try {
    const CompileCommand command({words.begin() + 1, std::find(words.begin() + 1, words.end(), "--")}, entry.Directory);
    return is_known_compiler(words[0]) ? job_as_compiled(words[0], command, file, entry.Directory)
                                       : ParseJob{file, command.flags_for_clang(), entry.Directory};
  } catch (const Misuse& misuse) {
    throw Misuse("in the build's command for " + in_quotes(file) + ": " + misuse.what());
  }
}

}  // namespace

CompileDatabase::CompileDatabase(const fs::path& build)
    : path_(fs::is_regular_file(build) ? build : build / "compile_commands.json") {
  if (!fs::exists(path_)) {
    throw Misuse(in_quotes(path_) + " does not exist; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  std::string error;
  const auto listed =
      tooling::JSONCompilationDatabase::loadFromFile(path_.native(), error, tooling::JSONCommandLineSyntax::Gnu);
  if (!listed) throw Misuse("cannot read " + in_quotes(path_) + ": " + error);
  commands_ = tooling::inferMissingCompileCommands(
      std::make_unique<Entries>(listed->getAllCompileCommands(), path_.parent_path()));
  for (const std::string& file : commands_->getAllFiles()) listed_.insert(file);
}

CompileDatabase::~CompileDatabase() = default;

std::vector<fs::path> CompileDatabase::sources() const {
  std::vector<fs::path> sources;
  for (const fs::path file : commands_->getAllFiles()) {
    const bool is_cxx_source = llvm::any_of(commands_->getCompileCommands(file.native()), is_cxx);
    if (is_cxx_source && lists(file) && !file.filename().native().starts_with("cmake_pch")) sources.push_back(file);
  }
  std::ranges::sort(sources);
  return sources;
}

bool CompileDatabase::compiles_as_c(const fs::path& file) const {
  const fs::path* listed = listed_.find(file);
  return listed != nullptr && file.extension() == ".c" &&
         llvm::none_of(commands_->getCompileCommands(listed->native()), is_cxx);
}

std::vector<ParseJob> CompileDatabase::jobs_for(const fs::path& file) const {
  const fs::path* listed = listed_.find(file);
  const std::string name = listed != nullptr ? *listed : fs::absolute(file).lexically_normal();
  std::vector<ParseJob> jobs;
  for (const tooling::CompileCommand& entry : commands_->getCompileCommands(name)) {
    ParseJob job = job_of(entry, name);
    // Paths from the build's folder would mean nothing where the user is.
    job.flags.emplace_back("-fdiagnostics-absolute-paths");
    if (llvm::none_of(jobs, [&](const ParseJob& other) { return other.flags == job.flags; })) jobs.push_back(job);
  }
  return jobs;
}

}  // namespace graphlift
