#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <filesystem>
#include <graph/graph.hpp>
#include <iostream>

#include "formats/file.h"
#include "formats/saved/format.h"
#include "graphs/names.h"
#include "graphs/page.h"
#include "graphs/summary.h"
#include "ir/text.h"

namespace graphlift {
namespace {

namespace fs = std::filesystem;
using graph::detail::raise;

constexpr int kExitFailed = 1, kExitMisuse = 2;
constexpr std::array kOtherPictures{".png", ".jpg", ".jpeg", ".gif", ".pdf", ".html"};

struct Options {
  std::string file, output, format;
  std::vector<std::string> inputs;
};

void require_not_an_input(const fs::path& output, const Options& options) {
  std::error_code absent;
  const auto is_output = [&](const std::string& input) { return fs::equivalent(output, input, absent); };
  if (is_output(options.file) || std::ranges::any_of(options.inputs, is_output))
    raise(output.string(), " is an input, and would be overwritten");
}

void write(const char* command, const Options& options, const std::string& text) {
  if (!options.output.empty() && options.output != "-") return graph::io::replace_file(command, options.output, {text});
  if (!(std::cout << text << std::flush)) raise(command, ": cannot write the standard output");
}

std::string listing(const graph::saved::Model& model) {
  std::string text;
  std::size_t next = 0;
  for (const auto* ports : {&model.inputs, &model.variables}) {
    for (const graph::saved::Port& port : *ports) {
      text += graph::detail::concatenate("// %", next++, " is the ", ports == &model.inputs ? "input " : "variable ",
                                         graph::io::printable(port.name), '\n');
    }
  }
  return text + to_text(*model.graph);
}

void show(const Options& options) {
  const graph::saved::Model model = graph::saved::load_file(options.file).model;
  const std::string format =
      options.format.empty() ? fs::path(options.output).extension().string() : '.' + options.format;
  if (std::ranges::count(kOtherPictures, format) != 0)
    raise("show: it cannot write ", format, "; write .svg, or .dot for Graphviz to convert");
  if (format != ".svg" && format != ".dot") return write("show", options, listing(model));
  const graph::show::Drawing drawing = graph::show::draw(*model.graph);
  write("show", options, format == ".svg" ? to_svg(drawing) : to_dot(drawing));
}

/// NumPy saves a Python number as an `i64` or an `f64`, so those count as numbers, which yield to the input's dtype.
graph::Tensor load_input(const std::string& path) {
  graph::Tensor x = graph::load_npy(path);
  if (x.ndim() == 0 && x.dtype() == graph::i64) return x.item<std::int64_t>();
  if (x.ndim() == 0 && x.dtype() == graph::f64) return x.item<double>();
  return x;
}

void run(const Options& options) {
  const graph::Graph loaded = graph::load(options.file);
  std::vector<graph::Tensor> inputs;
  for (const std::string& path : options.inputs) inputs.push_back(load_input(path));
  const std::vector<graph::Tensor> results = loaded(inputs);
  const auto path_of = [&](std::size_t i) { return fs::path(options.output) / ("out" + std::to_string(i) + ".npy"); };
  for (std::size_t i = 0; i < results.size(); ++i) require_not_an_input(path_of(i), options);
  fs::create_directories(options.output);
  for (std::size_t i = 0; i < results.size(); ++i) save_npy(path_of(i), results[i]);
}

void advise(const Options& options) {
  const std::vector<graph::profile::Record> records = graph::profile::load_profile(options.file);
  if (!options.output.empty()) write("advise", options, page_of(records));
  if (options.output != "-") write("advise", {}, summary_of(records));
}

int carry_out(int argc, char** argv) {
  CLI::App app("", "graphlift");
  app.require_subcommand(1);
  Options options;
  std::vector<CLI::App*> commands;
  for (const auto& [name, summary, example] : kGraphCommands) {
    CLI::App* command = commands.emplace_back(app.add_subcommand(name, summary));
    command->footer(std::string("Example:") + example +
                    "\n\nExit status: 0 done, 1 a bad file or a failed run, 2 misuse.");
    command
        ->add_option("FILE", options.file,
                     command->get_name() == "advise" ? "What GRAPH_PROFILE wrote" : "What Graph::save wrote")
        ->required()
        ->type_name("");
  }
  commands[0]
      ->add_option("--format", options.format, "By default text, or what OUT ends in")
      ->check(CLI::IsMember({"text", "dot", "svg"}))
      ->type_name("");
  commands[0]->add_option("-o,--output", options.output, "By default the standard output")->type_name("OUT");
  commands[1]->add_option("IN", options.inputs, "A .npy file for each input")->type_name("");
  commands[1]->add_option("-o,--output", options.output, "The folder for the results")->type_name("DIR")->required();
  commands[2]->add_option("-o,--output", options.output, "The file to write")->type_name("OUT")->required();
  commands[3]->add_option("--html", options.output, "Also write a page with plots and graphs")->type_name("OUT");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    std::cerr << "graphlift: error: " << error.what() << "\nSee 'graphlift --help'.\n";
    return kExitMisuse;
  }

  require_not_an_input(options.output, options);
  if (*commands[0]) show(options);
  if (*commands[1]) run(options);
  if (*commands[2]) graph::load(options.file).export_onnx(options.output);
  if (*commands[3]) advise(options);
  return 0;
}

}  // namespace
}  // namespace graphlift

int main(int argc, char** argv) try { return graphlift::carry_out(argc, argv); } catch (const std::exception& error) {
  std::cerr << "graphlift: error: " << error.what() << '\n';
  return graphlift::kExitFailed;
}
