#pragma once

#include "graph/staging/dispatch.hpp"

namespace graph::trace {

bool is_reporting();
/// Lists the function in the JSON that `GRAPH_REPORT=FILE` asks for at exit.
void add_to_report(const staging::Function::Cache& function);
/// Writes it now, for a run that is about to end the program without an exit.
void write_report();

}  // namespace graph::trace
