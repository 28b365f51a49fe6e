#include <unistd.h>

#include <clang/Basic/Version.inc>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <iostream>

#include "driver/commands.h"
#include "graphs/names.h"
#include "launcher/launcher.h"
#include "support/installation.h"
#include "support/misuse.h"

namespace graphlift {
namespace {

constexpr const char* kCheckExamples = R"(
  graphlift check src/                            Check every source under src/
  graphlift check src/ -p build --exclude vendor  ... with the flags of a CMake build
  graphlift check -p build --format sarif         Check all that a build compiles, for CI
  graphlift check solver.cpp -- -Iinclude -DN=3   Check one file, with these flags
  graphlift check src/ --fix                      Apply the fix-its)";
constexpr const char* kTranspileExamples = R"(
  graphlift transpile solver.cpp -o out.cpp       Rewrite one file
  graphlift transpile src/ -o staged/             Mirror a tree)";
constexpr const char* kExplainExamples = R"(
  graphlift explain graph-host-use                Show a rule, with examples)";
constexpr const char* kLaunchExamples = R"(
  graphlift launch -- g++ -c solver.cpp           Transpile and compile in one step)";
constexpr const char* kStatuses = "\n\nExit status: 0 clean, 1 refused or does not compile, 2 misuse.";

template <class Choice>
void add_choice(CLI::App& command, const char* name, const char* summary, Choice& chosen, const Words& names) {
  const auto choose = [&chosen, names](const std::string& word) {
    chosen = static_cast<Choice>(std::ranges::find(names, word) - names.begin());
  };
  command.add_option_function<std::string>(name, choose, summary)->check(CLI::IsMember(names))->type_name("");
}

CLI::App* add_source_command(CLI::App& app, const char* name, const char* summary, const char* examples,
                             Request& request) {
  constexpr unsigned kMaxJobs = 1024;
  CLI::App* command = app.add_subcommand(name, summary);
  const auto set_paths = [&request](const Words& paths) { request.paths.assign(paths.begin(), paths.end()); };
  const auto set_build = [&request](const std::string& path) { request.build = path; };
  command->add_option_function<Words>("PATH", set_paths, "Source files or folders")->type_name("");
  command->add_option_function<std::string>("-p", set_build, "Take each file's flags from BUILD/compile_commands.json")
      ->type_name("BUILD");
  command->add_option("--exclude", request.excluded, "Leave out the files and folders that fit; may be repeated")
      ->type_name("PATTERN")
      ->allow_extra_args(false);
  command->add_option("-j,--jobs", request.jobs, "Parse this many sources at a time; by default, one for each core")
      ->check(CLI::Range(0U, kMaxJobs).description(""))
      ->type_name("N");
  add_choice(*command, "--color", "By default on a terminal, unless NO_COLOR is set", request.colour,
             {"auto", "always", "never"});
  command->footer(std::string("Compiler flags follow '--'. The default is -std=c++20.\n\nExamples:") + examples +
                  kStatuses);
  return command;
}

/// Replaces this process, so that signals and the exit status need no passing on.
[[noreturn]] void hand_over(const char* helper, const Words& words) {
  const std::filesystem::path program = own_executable().parent_path().parent_path() / "lib/graphlift" / helper;
  std::vector<const char*> arguments{program.c_str()};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  arguments.push_back(nullptr);
  execv(program.c_str(), const_cast<char* const*>(arguments.data()));
  throw std::filesystem::filesystem_error("", program, {errno, std::generic_category()});
}

int run(const Words& words) {
  std::string graph_examples;
  for (const GraphCommand& command : kGraphCommands) {
    if (!words.empty() && words[0] == command.name) hand_over("graphlift-graphs", words);
    graph_examples += command.example;
  }
  if (!words.empty() && words[0] == kCompileCommand.name) hand_over("graphlift-compile", words);
  graph_examples += kCompileCommand.example;
  // What follows `launch` is other programs' command lines, which are not ours to parse.
  if (words.size() > 1 && words[0] == "launch" && !words[1].starts_with("-h") && words[1] != "--help") {
    return launch({words.begin() + 1, words.end()});
  }

  CLI::App app("Checks and rewrites C++ functions marked [[graph::function]], so that they run as compiled graphs.",
               "graphlift");
  app.set_version_flag("--version", std::string("graphlift ") + own_version() + " (Clang " CLANG_VERSION_STRING ")");
  app.require_subcommand(0, 1);
  app.footer(std::string("Examples:") + kCheckExamples + kTranspileExamples + kExplainExamples + kLaunchExamples +
             graph_examples + kStatuses);
  Request request;
  std::string output, id;
  bool applies_fixes = false;
  CLI::App* check_command = add_source_command(app, "check", "Report what is refused", kCheckExamples, request);
  check_command->add_flag("--fix", applies_fixes, "Apply the fix-its to the sources, and report what is left");
  add_choice(*check_command, "--format", "JSON and SARIF go to the standard output", request.format,
             {"text", "json", "sarif"});
  CLI::App* transpile_command = add_source_command(
      app, "transpile", "Rewrite a file to a file, or a tree to a mirrored tree", kTranspileExamples, request);
  transpile_command->get_option("PATH")->required();
  transpile_command->add_option("-o,--output", output, "The file or folder to write; '-' is the standard output")
      ->type_name("OUT")
      ->required();
  CLI::App* explain_command = app.add_subcommand("explain", "Show the rule behind a refusal")
                                  ->footer(std::string("Examples:") + kExplainExamples);
  explain_command->add_option("ID", id, "As at the end of an error. Without one, the ids are listed")->type_name("");
  const CLI::App* launch_command =
      app.add_subcommand("launch", "Run a compile command on the rewritten source")
          ->footer(std::string("Arguments: ") + kLaunchUsage + "\n\nExamples:" + kLaunchExamples);

  for (const GraphCommand& command : kGraphCommands) app.add_subcommand(command.name, command.summary);
  app.add_subcommand(kCompileCommand.name, kCompileCommand.summary);

  const auto separator = std::ranges::find(words, "--");
  try {
    app.parse(Words(std::make_reverse_iterator(separator), words.rend()));
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw Misuse(std::string(error.what()) + "\nSee 'graphlift --help'.");
  }

  if (separator != words.end()) request.flags.assign(separator + 1, words.end());
  if (*check_command) return check(request, applies_fixes);
  if (*explain_command) return explain(id);
  if (*transpile_command) return transpile(request, output);
  if (*launch_command) return launch({});
  std::cerr << app.help();
  return kExitMisuse;
}

}  // namespace
}  // namespace graphlift

int main(int argc, char** argv) {
  try {
    return graphlift::run({argv + 1, argv + argc});
  } catch (const graphlift::Misuse& misuse) {
    std::cerr << "graphlift: error: " << misuse.what() << '\n';
  } catch (const std::filesystem::filesystem_error& error) {
    std::cerr << "graphlift: error: " << graphlift::in_quotes(error.path1()) << ": " << error.code().message() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "graphlift: internal error: " << error.what() << '\n';
  }
  return graphlift::kExitMisuse;
}
