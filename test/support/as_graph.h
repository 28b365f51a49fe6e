#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "call/cache.h"
#include "graph/staging.hpp"
#include "support/backend_under_test.h"

namespace graph::testing {

/// Traces `body` on the inputs, compiles it for the named back end and runs it once.
inline std::vector<Tensor> as_graph(std::string_view backend,
                                    const std::function<std::vector<Tensor>(const std::vector<Tensor>&)>& body,
                                    const std::vector<Tensor>& inputs) {
  staging::Function function("as_graph", "as_graph.h", 1);
  function.cache().use_backend(test::backend_under_test(backend));
  return staging::call<std::vector<Tensor>>(function, {{"inputs", staging::Object::of(inputs)}},
                                            [&] { return body(staging::wholly_read(inputs)); });
}

}  // namespace graph::testing
