#include "formats/onnx/export.h"

#include <algorithm>
#include <limits>
#include <set>

#include "core/raise.h"
#include "formats/json.h"
#include "formats/onnx/regions.h"

namespace graph::onnx {
namespace {

constexpr int kIrVersion = 9, kOpset = 19;
constexpr std::size_t kMostBytes = std::numeric_limits<std::int32_t>::max();

/// The source's names, made distinct from one another and from the builder's.
class PortNames {
 public:
  Name operator()(const std::string& wanted) {
    Name name = wanted.empty() || wanted.starts_with('_') ? "in" + io::as_utf8(wanted) : io::as_utf8(wanted);
    while (!taken_.insert(name).second) name += '_';
    return name;
  }

 private:
  std::set<Name> taken_;
};

}  // namespace

std::string export_model(const saved::Model& model, std::span<const ir::Array> variables) {
  const ir::Graph& graph = *model.graph;
  if (graph.result_types.empty())
    detail::raise("export_onnx: ", graph.name, " has no result, which ONNX cannot express");
  std::size_t count = 0;
  Builder b(count);
  PortNames named;
  Names outputs, arguments;
  for (const saved::Port& port : model.outputs) outputs.push_back(named(port.name));
  for (const saved::Port& port : model.inputs) {
    const ir::Type& type = graph.body.arguments[arguments.size()]->type;
    b.graph.message(kInput, value_info(arguments.emplace_back(named(port.name)), type));
  }
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Name& name = arguments.emplace_back(named(model.variables[i].name));
    b.graph.message(kInitializer, tensor_proto(variables[i], name));
    // An initializer that is also an input is only its default.
    if (std::ranges::count(model.written, i) > 0) b.graph.message(kInput, value_info(name, model.variable_type(i)));
  }
  for (const std::size_t written : model.written)
    outputs.push_back(named(arguments[model.inputs.size() + written] + ".new"));

  const Names results = Translator(graph).translate(b, arguments);
  for (std::size_t i = 0; i < results.size(); ++i) {
    b.add_named("Identity", {results[i]}, {outputs[i]});
    b.graph.message(kOutput, value_info(outputs[i], graph.result_types[i]));
  }
  b.graph.text(kGraphName, graph.name.empty() ? "graph" : io::as_utf8(graph.name));

  constexpr int kVersionField = 1, kProducer = 2, kGraph = 7, kOpsetImport = 8, kOpsetVersion = 2;
  Message file;
  file.number(kVersionField, kIrVersion).text(kProducer, "GraphLift").message(kGraph, b.graph);
  file.message(kOpsetImport, Message().number(kOpsetVersion, kOpset));
  if (file.bytes().size() > kMostBytes) detail::raise("export_onnx: ", graph.name, " is over ONNX's limit of 2 GB");
  return file.bytes();
}

}  // namespace graph::onnx
