#include <CLI/CLI.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "aot/header.h"
#include "aot/machine.h"
#include "aot/object.h"
#include "formats/saved/format.h"
#include "graph/error.hpp"
#include "graphs/names.h"
#include "support/misuse.h"

namespace graphlift::aot {
namespace {

namespace fs = std::filesystem;
using graph::detail::raise;

constexpr int kExitFailed = 1;

struct Options {
  std::string file, output, target, cpu;
};

/// The header is ready beside its place before the object is replaced, so a failure leaves both as they were.
void write_both(const std::string& stem, const Compiled& compiled) {
  if (const fs::path folder = fs::path(stem).parent_path(); !folder.empty()) fs::create_directories(folder);
  graph::io::replace_file_by("compile", stem + ".h", [&](const std::string& draft) {
    if (!(std::ofstream(draft) << compiled.header << std::flush)) raise("compile: cannot write ", stem, ".h");
    graph::io::replace_file("compile", stem + ".o", {compiled.object});
  });
}

void carry_out(const Options& options) {
  const std::string name = fs::path(options.output).filename().string();
  if (!is_identifier(name)) {
    throw Misuse("'" + graph::io::printable(name) +
                 "' is no C identifier. -o names the functions too: '-o out/filter' writes out/filter.o and "
                 "out/filter.h, with filter_run");
  }
  for (const char* ending : {".o", ".h"}) {
    if (std::error_code absent; fs::equivalent(options.output + ending, options.file, absent))
      raise(options.output, ending, " is an input, and would be overwritten");
  }
  const std::unique_ptr<llvm::TargetMachine> machine = machine_for(options.target, options.cpu);
  write_both(options.output, compile(graph::saved::load_file(options.file), name, *machine));
}

int run(int argc, char** argv) {
  CLI::App app("", "graphlift");
  app.require_subcommand(1);
  Options options;
  CLI::App* command = app.add_subcommand(kCompileCommand.name, kCompileCommand.summary);
  command->footer(std::string("Example:") + kCompileCommand.example +
                  "\n\nExit status: 0 done, 1 a bad file or a refused graph, 2 misuse.");
  command->add_option("FILE", options.file, "What Graph::save wrote")->required()->type_name("");
  command->add_option("-o,--output", options.output, "Write OUT.o and OUT.h; its last part names the functions")
      ->type_name("OUT")
      ->required();
  command->add_option("--target", options.target, "x86_64-linux-gnu or aarch64-linux-gnu; by default this machine's")
      ->type_name("TRIPLE");
  command->add_option("--cpu", options.cpu, "A name of Clang's, or native; by default any CPU of the target")
      ->type_name("NAME");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw Misuse(std::string(error.what()) + "\nSee 'graphlift compile --help'.");
  }
  carry_out(options);
  return 0;
}

}  // namespace
}  // namespace graphlift::aot

int main(int argc, char** argv) {
  try {
    return graphlift::aot::run(argc, argv);
  } catch (const graphlift::Misuse& misuse) {
    std::cerr << "graphlift: error: " << misuse.what() << '\n';
    return graphlift::kExitMisuse;
  } catch (const graph::InternalError& error) {
    std::cerr << "graphlift: internal error: " << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "graphlift: error: " << error.what() << '\n';
  }
  return graphlift::aot::kExitFailed;
}
