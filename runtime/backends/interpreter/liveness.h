#pragma once

#include "backends/interpreter/program.h"

namespace graph::backends::interpreter {

/// Sets `Operand::last_use` and `BasicBlock::dead_on_entry`, so that a run holds a buffer only while some path still
/// reads it. That is what lets an op work in place.
void mark_last_uses(Program& program);

}  // namespace graph::backends::interpreter
