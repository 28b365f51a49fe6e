#include "aot/variables.h"

#include <algorithm>
#include <map>

#include "graph/error.hpp"
#include "passes/replacements.h"

namespace graphlift::aot {
namespace {

using namespace graph;
using ir::Node;
using ir::Op;

/// Smaller ones are copied as soon as they are changed in place.
constexpr std::int64_t kLeastOwnElements = 256;

/// The position among the changed variables of each, by its position among all.
std::map<std::size_t, std::size_t> changed_variables(const saved::Model& model) {
  std::map<std::size_t, std::size_t> changed;
  const auto note = [&](std::size_t variable, const ir::Type& type) {
    if (type != model.variable_type(variable)) throw Error("the graph is malformed: it changes a variable's type");
    changed[variable];
  };
  std::size_t result = model.outputs.size();
  for (const std::size_t variable : model.written) {
    if (changed.contains(variable)) throw Error("the graph is malformed: it gives a variable two new values");
    note(variable, model.graph->result_types[result++]);
  }
  ir::for_each_node(model.graph->body, [&](const Node& node) {
    auto value = node.operands.end() - std::ssize(node.effect.destinations);
    for (const ir::Destination& destination : node.effect.destinations) note(destination.leaf, (*value++)->type);
  });
  std::size_t next = 0;
  for (auto& [variable, position] : changed) position = next++;
  return changed;
}

bool is_updated(const ir::Graph& graph, const ir::Type& type) {
  bool found = false;
  ir::for_each_node(graph.body, [&](const Node& node) {
    if (!ir::changes_operand(node.op) || ir::is_open(node.result()->type)) return;
    const ir::Type& updated = node.result()->type;
    found = found || (updated.dtype == type.dtype && updated.shape.elements() == type.shape.elements());
  });
  return found;
}

/// The run may then use the variable's memory as it likes, so every check must give it a value back.
void change_in_place(ir::Graph& graph, std::size_t argument, std::size_t variable) {
  graph.own_inputs.push_back(argument);
  ir::for_each_node(graph.body, [&](Node& node) {
    if (node.op != Op::check || std::ranges::count(node.effect.destinations, variable, &ir::Destination::leaf) > 0)
      return;
    node.operands.push_back(graph.body.arguments[argument]);
    node.effect.destinations.push_back({variable});
  });
}

}  // namespace

std::vector<Variable> separate_variables(saved::Snapshot& snapshot) {
  saved::Model& model = snapshot.model;
  ir::Graph& graph = *model.graph;
  const std::map<std::size_t, std::size_t> changed = changed_variables(model);
  const std::vector<ir::Value*> arguments = graph.body.arguments;
  graph.body.arguments.resize(model.inputs.size());
  std::vector<Variable> variables;
  std::vector<Node*> constants;
  passes::Replacements replacements;
  for (std::size_t i = 0; i < model.variables.size(); ++i) {
    ir::Value* argument = arguments[model.inputs.size() + i];
    if (changed.contains(i)) {
      graph.body.arguments.push_back(argument);
      variables.push_back({model.variables[i].name, snapshot.values[i]});
    } else {
      const ir::Location start = graph.body.nodes.front()->location;
      replacements.add(argument, constants.emplace_back(graph.make_constant(snapshot.values[i], start))->result());
    }
  }
  replacements.apply(graph);
  graph.body.nodes.insert(graph.body.nodes.begin(), constants.begin(), constants.end());

  ir::for_each_node(graph.body, [&](Node& node) {
    for (ir::Destination& destination : node.effect.destinations) {
      destination.leaf = changed.at(destination.leaf);
      variables[destination.leaf].is_stored_early |= node.op == Op::store;
    }
  });
  for (std::size_t& written : model.written) {
    const Variable& variable = variables[written = changed.at(written)];
    const bool gains = variable.initial.size() >= kLeastOwnElements && is_updated(graph, ir::type_of(variable.initial));
    if (gains && !variable.is_stored_early) change_in_place(graph, model.inputs.size() + written, written);
  }
  return variables;
}

}  // namespace graphlift::aot
