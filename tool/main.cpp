#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <iostream>

#include "commands.h"
#include "launcher/launcher.h"
#include "misuse.h"

namespace graphlift {
namespace {

constexpr const char* kExamples = R"(Examples:
  graphlift check src/                          Check every source under src/
  graphlift check src/ -p build                 ... with the flags of a CMake build
  graphlift check solver.cpp -- -Iinclude -DN=3 ... or with these flags
  graphlift transpile solver.cpp -o out.cpp     Rewrite one file
  graphlift transpile src/ -o staged/           Mirror a tree
  graphlift launch -- g++ -c solver.cpp         Transpile and compile in one step

Exit status: 0 clean, 1 refused or does not compile, 2 misuse.)";

CLI::App* add_source_command(CLI::App& app, const char* name, const char* summary, Words& paths, std::string& build) {
  CLI::App* command = app.add_subcommand(name, summary);
  command->add_option("PATH", paths, "Source files or folders")->required();
  command->add_option("-p", build, "Take each file's flags from BUILD/compile_commands.json")->type_name("BUILD");
  command->footer(std::string("Compiler flags follow '--'. The default is -std=c++20.\n\n") + kExamples);
  return command;
}

int run(const Words& words) {
  // What follows `launch` is other programs' command lines, which are not ours to parse.
  if (words.size() > 1 && words[0] == "launch" && !words[1].starts_with("-h") && words[1] != "--help") {
    return launch({words.begin() + 1, words.end()});
  }

  CLI::App app("Checks and rewrites C++ functions marked [[graph::function]], so that they run as compiled graphs.",
               "graphlift");
  app.set_version_flag("--version", "graphlift " GRAPHLIFT_VERSION " (Clang " GRAPHLIFT_CLANG_VERSION ")");
  app.require_subcommand(0, 1);
  app.footer(kExamples);
  Words paths;
  std::string build, output;
  const CLI::App* check_command =
      add_source_command(app, "check", "Report what is refused, and write nothing", paths, build);
  CLI::App* transpile_command =
      add_source_command(app, "transpile", "Rewrite a file to a file, or a tree to a mirrored tree", paths, build);
  transpile_command->add_option("-o,--output", output, "The file or folder to write; '-' is the standard output")
      ->type_name("OUT")
      ->required();
  const CLI::App* launch_command = app.add_subcommand("launch", "Run a compile command on the rewritten source")
                                       ->footer(std::string("Arguments: ") + kLaunchUsage);

  const auto separator = std::ranges::find(words, "--");
  try {
    app.parse(Words(std::make_reverse_iterator(separator), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Misuse(std::string(error.what()) + "\nSee 'graphlift --help'.");
  }

  const Request request{
      {paths.begin(), paths.end()}, build, {separator == words.end() ? separator : separator + 1, words.end()}};
  if (*check_command) return check(request);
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
