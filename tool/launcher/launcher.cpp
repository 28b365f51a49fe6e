#include "launcher/launcher.h"

#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <filesystem>

#include "files.h"
#include "installation.h"
#include "launcher/depfile.h"
#include "launcher/process.h"
#include "launcher/quoted_includes.h"
#include "launcher/user_compiler.h"
#include "misuse.h"
#include "parse.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;

/// Parses the source as `compiler` would read it.
ParseResult transpile_for(const std::string& compiler, const CompileCommand& command, const std::string& source) {
  UserCompiler facts = ask_compiler(compiler, command);
  ParseJob job{source, command.flags_for_clang(), {}, {std::move(facts.macros)}};
  append(job.flags, facts.include_flags);
  // What Clang rejects only by default, such as narrowing, is for the user's compiler to judge.
  job.flags.emplace_back("-Wno-everything");
  if (!mentions_graph_function(read_file(source)) && !may_have_graph_functions(job)) {
    return {{Outcome::Status::clean, {}}, {}, {}};
  }
  ParseResult result = transpile_source(job);
  if (result.outcome.status == Outcome::Status::does_not_compile && !job.macros.predefined.empty()) {
    // A library on the user's include path may answer the other compiler's macros with its extensions.
    job.macros.covers_headers = false;
    result = transpile_source(job);
  }
  return result;
}

/// Lets the user's compiler report the errors in its own words. If it finds none, only Clang objects.
int report_errors(const std::string& compiler, const CompileCommand& command, const std::string& source,
                  const std::string& clang_errors) {
  Words check = {compiler, "-fsyntax-only"};
  append(check, command.arguments);
  if (run_program(check) == 0) {
    llvm::errs() << clang_errors << "graphlift: error: " << in_quotes(source) << " compiles with " << compiler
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
Words stage(const CompileCommand& command, const fs::path& source, const fs::path& staged, std::string text) {
  Words arguments;
  const fs::path folder = fs::absolute(source).parent_path();
  if (!anchor_quoted_includes(text, folder)) append(arguments, {"-iquote", folder});
  make_directories(staged.parent_path());
  write_file(staged, text);
  const size_t position = arguments.size() + command.sources.front();
  append(arguments, command.arguments);
  arguments[position] = staged;
  // For __BASE_FILE__ and the debugger.
  arguments.push_back("-ffile-prefix-map=" + staged.parent_path().native() + "=" + folder.native());
  return arguments;
}

}  // namespace

int launch(const Words& words) {
  // The last one, since a launcher may have a `--` of its own.
  const auto after_separator = std::find(words.rbegin(), words.rend(), "--").base();
  if (after_separator == words.begin() || after_separator == words.end()) {
    throw Misuse(std::string("usage: graphlift launch ") + kLaunchUsage);
  }
  const std::string& compiler = *after_separator;
  Words arguments(after_separator + 1, words.end());
  const CompileCommand command(arguments);
  if (command.sources.size() > 1) throw Misuse("'launch' compiles one source at a time");

  DepfilePatch patch{{}, {}, {own_executable()}, command.phony_targets};
  if (!command.sources.empty()) {
    const std::string& source = patch.source = command.arguments[command.sources.front()];
    ParseResult result = transpile_for(compiler, command, source);
    if (result.outcome.status == Outcome::Status::does_not_compile) {
      return report_errors(compiler, command, source, result.diagnostics);
    }
    llvm::errs() << result.diagnostics;
    if (result.outcome.status == Outcome::Status::refused) return kExitRefused;
    if (result.outcome.rewritten) {
      patch.staged = staged_path(command, source);
      arguments = stage(command, source, patch.staged, std::move(*result.outcome.rewritten));
      // The compiler never opens a header whose rewritten text is now part of the source.
      append(patch.further_inputs, result.files_read);
    }
  }

  Words compile(words.begin(), after_separator - 1);
  compile.push_back(compiler);
  append(compile, arguments);
  const int status = run_program(compile);
  if (!command.sources.empty() && fs::is_regular_file(command.depfile)) {
    write_file(command.depfile, patch_depfile(read_file(command.depfile), patch));
  }
  return status;
}

}  // namespace graphlift
