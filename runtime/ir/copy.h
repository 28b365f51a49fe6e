#pragma once

#include <memory>

#include "ir/graph.h"

namespace graph::ir {

/// The same computation without the prints, host calls and stores that give no result. Its checks report nothing but
/// their line.
std::unique_ptr<Graph> copy_without_effects(const Graph& graph);

/// What the nodes and the outputs use and do not define, with the names of open dimensions.
std::vector<Value*> free_values(std::span<Node* const> nodes, std::span<Value* const> outputs);
/// A graph of the nodes, out of which no jump leads. The inputs include their free values.
std::unique_ptr<Graph> extract(std::span<Node* const> nodes, std::span<Value* const> inputs,
                               std::span<Value* const> outputs, Location location);
/// Appends a copy of a graph whose only `finish` is its last node, and returns its results.
std::vector<Value*> append_copy(Graph& graph, std::vector<Node*>& nodes, const Graph& copied,
                                std::span<Value* const> inputs);

/// Turns a `call` into a block that gives its results.
void inline_call(Graph& graph, Node& call);

}  // namespace graph::ir
