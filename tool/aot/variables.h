#pragma once

#include <string>
#include <vector>

#include "formats/saved/model.h"

namespace graphlift::aot {

/// One that a run may change, and that therefore lies in the state.
struct Variable {
  std::string name;
  graph::ir::Array initial;
  /// A `store` writes it while the run may still read the old value.
  bool is_stored_early = false;
};

/// Turns the variables that no run changes into constants, and returns the others. The graph's arguments, its
/// destinations and `Model::written` then count only those. Large ones that are updated become `Graph::own_inputs`.
std::vector<Variable> separate_variables(graph::saved::Snapshot& snapshot);

}  // namespace graphlift::aot
