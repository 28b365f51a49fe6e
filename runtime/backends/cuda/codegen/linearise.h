#pragma once

#include <vector>

#include "backends/cuda/codegen/work.h"

namespace graph::backends::gpu {

struct Listing {
  Instructions instructions;
  int label_count = 0;
  std::vector<const ir::Node*> effects;  ///< By their numbers in the log.
};

/// For a plan without open types.
Listing linearise(Places& places, const Limits& limits);

/// Whether the run must wait for the host there.
inline bool needs_host(const ir::Node& node) { return node.op == ir::Op::host_call && !node.effect.makes_exception; }

}  // namespace graph::backends::gpu
