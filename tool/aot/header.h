#pragma once

#include <llvm/Target/TargetMachine.h>

#include <string>
#include <vector>

#include "aot/variables.h"

namespace graphlift::aot {

bool is_identifier(std::string_view name);

/// The C header of an object. `graph` is the model's, which the plan has taken over.
std::string write_header(const std::string& name, const graph::saved::Model& model, const graph::ir::Graph& graph,
                         const std::vector<Variable>& variables, std::int64_t state_bytes,
                         const llvm::TargetMachine& machine);

}  // namespace graphlift::aot
