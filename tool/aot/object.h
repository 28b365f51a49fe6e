#pragma once

#include <llvm/Target/TargetMachine.h>

#include <string>

#include "formats/saved/model.h"

namespace graphlift::aot {

struct Compiled {
  std::string object, header;
};

/// `name` is the prefix of the functions. Throws `Error`, with the op and its line, for what no object can do.
Compiled compile(graph::saved::Snapshot snapshot, const std::string& name, llvm::TargetMachine& machine);

}  // namespace graphlift::aot
