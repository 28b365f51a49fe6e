#include "launcher/launcher.h"

#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <filesystem>

#include "driver/parse.h"
#include "driver/process.h"
#include "driver/user_compiler.h"
#include "launcher/depfile.h"
#include "launcher/quoted_includes.h"
#include "screen/attribute_scan.h"
#include "screen/untranspiled.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/misuse.h"
#include "support/terminal.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;

/// Parses the source as `compiler` would read it.
ParseResult transpile_for(const std::string& compiler, const CompileCommand& command, const std::string& source) {
  ParseJob job = job_as_compiled(compiler, command, source);
  if (!may_spell_attribute(read_file(source)) && look_for_attribute(job) == Sighting::none) {
    return {{Outcome::Status::clean}, {}, {}};
  }
  // A colour flag of the build's own comes later, and wins.
  job.flags.insert(job.flags.begin(), colour_flag(Colour::automatic));
  return transpile_source(job);
}

void print(const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) llvm::errs() << finding.text;
}

/// Returns whether the build may go on.
bool warn_of_eager_target(const std::string& target, const CompileCommand& command, const Outcome& outcome) {
  if (outcome.first_function.empty()) return true;
  const auto last = std::find_if(command.arguments.rbegin(), command.arguments.rend(),
                                 [](const std::string& word) { return word == "-Werror" || word == "-Wno-error"; });
  const bool is_error = last != command.arguments.rend() && *last == "-Werror";
  llvm::errs() << outcome.first_function << (is_error ? ": error" : ": warning")
               << ": this graph function will run eagerly, since the target " << in_quotes(target)
               << " is not transpiled; add graphlift_transpile(" << target
               << ") to its CMakeLists.txt, or graphlift_eager(" << target << ") if that is what you want\n";
  return !is_error;
}

/// Lets the user's compiler report the errors in its own words. If it finds none, only Clang objects.
int report_errors(const std::string& compiler, const CompileCommand& command, const std::string& source,
                  const std::vector<Finding>& clang_errors) {
  Words check = {compiler, "-fsyntax-only"};
  append(check, command.arguments);
  if (run_program(check) == 0) {
    print(clang_errors);
    llvm::errs() << "graphlift: error: " << in_quotes(source) << " compiles with " << compiler
                 << ", but Clang must be able to parse a source that may have graph functions\n";
  }
  return kExitRefused;
}

/// The rewritten text is kept beside the object, in a folder of its own so that it keeps the source's name.
fs::path staged_path(const CompileCommand& command, const fs::path& source) {
  const bool has_object = !command.output.empty() && command.output != "-" && !fs::is_other(fs::status(command.output));
  return fs::path((has_object ? command.output : source.filename().native()) + ".graphlift") / source.filename();
}

/// Writes the rewritten text, and returns the arguments that compile it as if it stood in the source's place.
Words stage(const CompileCommand& command, const fs::path& source, const fs::path& staged, Rewritten rewritten) {
  // A graph rounds every product, so eager code must not fuse one with a sum. A flag of the build's own comes later.
  Words arguments{"-ffp-contract=off"};
  const fs::path folder = fs::absolute(source).parent_path();
  if (!anchor_quoted_includes(rewritten.text, folder)) append(arguments, {"-iquote", folder});
  make_directories(staged.parent_path());
  write_file(staged, rewritten.compiler_checks + rewritten.text);
  for (std::size_t index = 0; index < command.arguments.size(); ++index) {
    if (rewritten.holds_forced_includes && llvm::is_contained(command.forced_includes, index)) continue;
    arguments.push_back(index == command.sources.front() ? staged.native() : command.arguments[index]);
  }
  // For __BASE_FILE__ and the debugger.
  arguments.push_back("-ffile-prefix-map=" + staged.parent_path().native() + "=" + folder.native());
  return arguments;
}

}  // namespace

int launch(Words words) {
  std::optional<std::string> eager_target;
  if (!words.empty() && words[0].starts_with(kUntranspiledFlag)) {
    eager_target = words[0].substr(kUntranspiledFlag.size());
    words.erase(words.begin());
  }
  // The last one, since a launcher may have a `--` of its own.
  const auto after_separator = std::find(words.rbegin(), words.rend(), "--").base();
  if (after_separator == words.begin() || after_separator == words.end()) {
    throw Misuse(std::string("usage: graphlift launch ") + kLaunchUsage);
  }
  const std::string& compiler = *after_separator;
  Words arguments(after_separator + 1, words.end());
  const CompileCommand command(arguments);
  Words compile(words.begin(), after_separator - 1);
  compile.push_back(compiler);
  if (command.only_lists_dependencies) {
    append(compile, arguments);
    return run_program(compile);
  }
  if (command.sources.size() > 1) throw Misuse("'launch' compiles one source at a time");

  DepfilePatch patch{{}, {}, {own_executable()}, command.phony_targets};
  if (!command.sources.empty()) {
    const std::string& source = patch.source = command.arguments[command.sources.front()];
    ParseResult result = transpile_for(compiler, command, source);
    if (eager_target) {
      if (!warn_of_eager_target(*eager_target, command, result.outcome)) return kExitRefused;
    } else if (result.outcome.status == Outcome::Status::does_not_compile) {
      return report_errors(compiler, command, source, result.findings);
    } else if (result.outcome.status == Outcome::Status::refused) {
      print(result.findings);
      return kExitRefused;
    } else if (const auto& rewritten = result.outcome.rewritten;
               rewritten && (rewritten->has_twins || !rewritten->compiler_checks.empty())) {
      patch.staged = staged_path(command, source);
      arguments = stage(command, source, patch.staged, std::move(*result.outcome.rewritten));
      // The compiler never opens a header whose rewritten text is now part of the source.
      append(patch.further_inputs, result.files_read);
    }
  }

  append(compile, arguments);
  const int status = run_program(compile);
  if (!command.sources.empty() && fs::is_regular_file(command.depfile)) {
    write_file(command.depfile, patch_depfile(read_file(command.depfile), patch));
  }
  return status;
}

}  // namespace graphlift
