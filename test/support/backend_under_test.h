#pragma once

#include <string_view>

#include "backends/backend.h"

namespace graph::test {

inline bool tests_cuda() { return detail::devices_in_use() && detail::default_device() == cuda; }

/// With `GRAPH_DEVICE=cuda`, the tests of the JIT test the CUDA back end.
inline backends::Backend& backend_under_test(std::string_view name) {
  return name == "jit" && tests_cuda() ? backends::backend_for(cuda) : backends::backend_named(name);
}

}  // namespace graph::test
