// A graph that stands alone, with all that a caller must know of it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace graph::saved {

struct Port {
  std::string name;
  bool weak = false;
};

/// The graph's arguments are the inputs and then the variables. Its results are the outputs, and then the new values of
/// the variables that it writes. A destination of its effects is a variable, by its position.
struct Model {
  std::unique_ptr<ir::Graph> graph;
  std::vector<Port> inputs, variables, outputs;
  std::vector<std::size_t> written;

  const ir::Type& variable_type(std::size_t which) const { return graph->body.arguments[inputs.size() + which]->type; }
};

/// A model with the values of its variables.
struct Snapshot {
  Model model;
  std::vector<ir::Array> values;
};

}  // namespace graph::saved
