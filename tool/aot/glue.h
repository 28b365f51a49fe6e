// The C++ around a graph's function: the four functions of the header, and what stands in for its callbacks. No text
// of the user's goes into it.
#pragma once

#include <string>
#include <vector>

#include "aot/variables.h"
#include "backends/jit/generate.h"

namespace graphlift::aot {

// The prefixes of the symbols that the text defines or uses.
inline constexpr const char *kPublic = "graphlift_public_", *kCallback = "graphlift_callback_",
                            *kData = "graphlift_data_";

struct Glue {
  /// A callback becomes `kCallback<function>(run, values, status)`.
  struct Callback {
    std::size_t function = 0;
    int status = 0;
  };

  std::string text;
  std::vector<Callback> callbacks;
  /// The bytes of each `kData<number>`, which the text only declares.
  std::vector<std::string> data;
  std::int64_t state_bytes = 0;
};

/// Refuses a graph that needs what an object cannot have.
Glue write_glue(const graph::saved::Model& model, const std::vector<Variable>& variables,
                const graph::backends::jit::Generated& generated);

}  // namespace graphlift::aot
